"""A bar for calls that take long: in a notebook, or on a terminal."""

import html
import math
import sys
import time
from typing import Any

_FIRST_AFTER = 0.5  # seconds
_EVERY = 0.2


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


class Progress:
    """With `wanted` as None, it shows where someone is watching. It goes again when the call ends."""

    __slots__ = ("_due", "_handle", "_is_shown", "_wanted")

    def __init__(self, wanted: bool | None) -> None:
        self._wanted = wanted
        self._due = time.monotonic() + _FIRST_AFTER
        self._is_shown = False
        self._handle: Any = None

    def of_steps(self, share: float, step: int, now: float) -> None:
        self.show(share, f"step {step}, t = {now:.4g}")

    def show(self, share: float, text: str) -> None:
        """`share` is NaN if the end is not known."""
        if self._wanted is False or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _EVERY
        if in_notebook():
            value = "" if math.isnan(share) else f' value="{share:.3f}"'
            self._display(f"<progress{value}></progress> {html.escape(text)}")
        elif self._wanted or (sys.stderr is not None and sys.stderr.isatty()):
            bar = "" if math.isnan(share) else f"[{'#' * round(20 * share):<20}] {share:4.0%} "
            print(f"\r\033[K{bar}{text}", end="", file=sys.stderr, flush=True)
            self._is_shown = True

    def _display(self, markup: str) -> None:
        from IPython.display import HTML, display

        if self._handle is None:
            self._handle = display(HTML(markup), display_id=True)
        else:
            self._handle.update(HTML(markup))

    def close(self) -> None:
        if self._handle is not None:
            self._display("")
        if self._is_shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
