"""Random numbers that depend only on what they are for, so that any scan can be made alone."""

import numpy as np

_PURPOSES = ("shape", "day", "expression", "shot", "dates")


def stream(seed: int, person: int | None, purpose: str, index: int = 0) -> np.random.Generator:
    who = 0 if person is None else person + 1
    return np.random.default_rng([seed, who, _PURPOSES.index(purpose), index])
