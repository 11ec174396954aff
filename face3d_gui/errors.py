"""The one error that users are meant to read, and the log of all others."""

import time
import traceback
from contextlib import suppress
from pathlib import Path

from platformdirs import user_log_path


class InputError(Exception):
    """Something the user gave can't be used. The message names it and the cause."""


def log_unexpected(details: str = "") -> Path:
    """Add these details, or the exception being handled, to the log file. Returns the file."""
    file = user_log_path("face3d", appauthor=False) / "errors.log"
    with suppress(OSError):  # There is nowhere left to report that.
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        with file.open("a", encoding="utf-8", errors="backslashreplace") as stream:
            print(
                time.strftime("%Y-%m-%d %H:%M:%S"), details or traceback.format_exc(), file=stream
            )
    return file
