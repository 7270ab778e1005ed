"""Ctrl-C for work that has no step at which to stop."""

import threading
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
Check = Callable[[], None]


def interruptibly(work: Callable[[Check], Result], is_brief: bool = False) -> Result:
    """Waits for another thread to do it. On Ctrl-C that thread is left to end, which it does sooner if it checks."""
    if is_brief or threading.current_thread() is not threading.main_thread():
        return work(lambda: None)
    results: list[Result] = []
    errors: list[BaseException] = []
    is_wanted = True

    def check() -> None:
        if not is_wanted:
            raise InterruptedError

    def attempt() -> None:
        try:
            results.append(work(check))
        except BaseException as error:
            errors.append(error)

    worker = threading.Thread(target=attempt, daemon=True)
    try:
        worker.start()
        while worker.is_alive():
            # A signal that another thread has taken does not end the wait.
            worker.join(0.05)
    finally:
        is_wanted = False
    if errors:
        raise errors.pop()
    return results.pop()
