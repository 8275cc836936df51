"""A shop's questions on Online Retail: `python -m benchmarks.shop DATA [--month October]`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from ..harness import Targets
from . import audience, lists, related
from .months import FIRST_DAYS, Month


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--month", choices=list(FIRST_DAYS), default="November")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="A folder that keeps the run for the next time.")
    given = parser.parse_args()
    targets = Targets()
    with TemporaryDirectory() as folder:
        month = Month(given.data.absolute(), given.month, given.keep or Path(folder), given.seed)
        for question in (lists, audience, related):
            question.measure(month, targets)
    targets.finish()


if __name__ == "__main__":
    main()
