"""The one error that users are meant to read, and the log of all others."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs


class InputError(Exception):
    """Something the user gave can't be used. The message names it and the cause."""


def log_file() -> Path:
    return platformdirs.user_log_path("face3d", appauthor=False) / "face3d.log"


def start_log() -> None:
    with suppress(OSError):  # The log then goes to standard error.
        log_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        log_file().touch(0o600)
        handler = RotatingFileHandler(log_file(), maxBytes=500_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("face3d_gui").addHandler(handler)


def unexpected(what: str) -> str:
    return f"Something went wrong ({what}). Nothing stored was lost. Details are in {log_file()}"


def logged(error: BaseException) -> str:
    """Log an error that is our fault, and return what to tell the user."""
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return unexpected(type(error).__name__)
