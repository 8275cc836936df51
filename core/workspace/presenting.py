"""The mode in which finished runs are shown to others, and nothing may change or leave."""

import os

from ..errors import InputError

SWITCH = "PATHLENS_PRESENT"


def is_presenting() -> bool:
    return bool(os.environ.get(SWITCH))


def refuse_if_presenting(action: str) -> None:
    if is_presenting():
        what = "This is turned off while PathLens is presenting."
        raise InputError(action, what, "Start it without --present.")
