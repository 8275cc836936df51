"""How much PathLens agrees to read."""

from ..errors import InputError

FILE_BYTES = 2 * 2**30
UNPACKED_BYTES = 4 * 2**30
ROW_BYTES = 2**29
FILES = 500
ROWS = 50_000_000
COLUMNS = 5_000
NESTING = 50  # lists or objects within each other
VIEW_SECONDS = 120  # that a database may take to compute a view
CELLS = 100_000_000  # of a workbook's sheet, blank ones included


def check(where: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise exceeded(where, limit, unit)


def exceeded(where: str, limit: int, unit: str) -> InputError:
    most = f"{limit / 2**30:g} GB" if unit.startswith("bytes") else f"{limit:,}"
    what = f"This has more {unit} than the limit of {most}."
    return InputError(where, what, "Use a part of the data.")
