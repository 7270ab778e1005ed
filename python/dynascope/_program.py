"""The program `dynascope`, which does what needs a window or a folder of many runs."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from dynascope import _core
from dynascope._progress import Progress

_VALIDATION_FAILED = 1
_BAD_INPUT = 2


def program() -> str:
    path = _core.program()
    if not path.exists():
        raise _core.ResourceError(f"this needs the program dynascope, which is not at {path}. Install it again.")
    return str(path)


def _as_keyword(flag: re.Match[str]) -> str:
    return "force=True" if flag[1] == "force" else flag[1].replace("-", "_")


def call(arguments: Sequence[str], progress: bool | None) -> tuple[str, list[str]]:
    """Returns its output and its warnings. Ctrl-C stops it as it would at a terminal."""
    bar = Progress(progress)
    said: list[str] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        # In a session of its own, so that it gets one signal and not the terminal's too.
        child = subprocess.Popen(
            [program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        assert child.stderr is not None
        try:
            with child.stderr:
                for line in child.stderr:
                    said.append(line.strip())
                    done = re.match(r"(\d+)% done: ", line)
                    bar.show(
                        int(done[1]) / 100 if done else float("nan"), line[done.end() if done else 0 :][:70].strip()
                    )
        except BaseException:
            child.send_signal(signal.SIGINT)
            try:
                child.wait(0.1)
            except subprocess.TimeoutExpired:
                # What it has finished is on the disk.
                child.kill()
            raise
        finally:
            bar.close()
            child.wait()
        if child.returncode not in (0, _VALIDATION_FAILED):
            lines = [line for line in said if "--help" not in line] or [f"it ended with the status {child.returncode}"]
            cause = re.sub(r"(?<!\S)--([a-z-]+)", _as_keyword, lines[-1].removeprefix("dynascope: "))
            raise (_core.InputError if child.returncode == _BAD_INPUT else _core.ResourceError)(cause)
        output.seek(0)
        notable = re.compile(r"Warning: |\d+ (diverged|failed|had warnings)\. ")
        return output.read(), [line.removeprefix("Warning: ") for line in said if notable.match(line)]


def open_window(checkpoint: str, backend: str) -> subprocess.Popen[bytes]:
    """The checkpoint and its folder are removed when the window closes, also if Python has ended by then."""
    script = 'read -r _; rm -f "$0"; rmdir "${0%/*}"'
    cleaner = subprocess.Popen(["sh", "-c", script, checkpoint], stdin=subprocess.PIPE, start_new_session=True)
    assert cleaner.stdin is not None
    # Its input ends when the window, which holds the pipe's other end, is gone.
    with cleaner.stdin as pipe:
        words = [program(), "--backend", backend, checkpoint]
        return subprocess.Popen(words, stdin=subprocess.DEVNULL, pass_fds=[pipe.fileno()], start_new_session=True)


def main() -> None:
    """The command that a wheel installs."""
    os.execv(program(), ["dynascope", *sys.argv[1:]])
