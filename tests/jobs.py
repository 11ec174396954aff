"""Jobs for testing workers, in a module that a spawned process can import."""

import os
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]


def process_id(job):
    return os.getpid()


def fail(job, error):
    raise error


def hang(job):
    job.partial(os.getpid())
    time.sleep(600)
