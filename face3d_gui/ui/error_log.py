"""Unexpected errors: a plain message for the user, and the traceback in a file."""

import logging
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

import platformdirs

from face3d_gui.errors import InputError

_log = logging.getLogger("face3d_gui")


def log_file() -> Path:
    return platformdirs.user_log_path("face3d", appauthor=False) / "face3d.log"


def start_log() -> None:
    log_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    log_file().touch(0o600)
    handler = RotatingFileHandler(log_file(), maxBytes=500_000, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    _log.addHandler(handler)


def report_errors_to(say: Callable[[str], object]) -> None:
    """An exception in a slot ends only that slot, and lands here."""

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if isinstance(error, InputError):
            say(str(error))
        else:
            _log.error("Unexpected error", exc_info=error)
            say(unexpected(kind.__name__))

    sys.excepthook = report


def unexpected(what: str) -> str:
    return f"Something went wrong ({what}). Nothing stored was lost. Details are in {log_file()}"
