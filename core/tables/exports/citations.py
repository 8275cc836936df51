"""Which papers of a bibliography each one cites, from its list of references."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator

import pandas as pd

from ...recipes.data import ROW
from ..formats.records import LIST_SEPARATOR
from ..table import Table
from .recognition import recognise

DOI = re.compile(r"10\.\d{4,9}/[^\s,;\]|]+")
# As Web of Science writes it: Voss A, 2020, SOIL LETT, V12, P34
PLACE = re.compile(r"(?:^|[;.] )([^,;]+), (\d{4}), [^,;]*, v(\w+), p(\w+)")
CLAUSE_END = re.compile(r"[,;.:?!()]")
FEWEST_TITLE_WORDS = 4
Keys = Callable[[str], Iterable[Hashable]]


def cited_papers(table: Table, references: str, key: str) -> pd.Series:
    """A reference names a paper by its id, its DOI, its whole title, or its volume and page."""
    ids = table.ids_of_rows().tolist() if key == ROW else table[key].tolist()
    roles = next((one for one in recognise(table) if one.export.holds == "papers"), None)

    def column(role: str) -> list[str]:
        name = roles[role] if roles else role if table.has(role) else None
        return table[name].str.casefold().tolist() if name else [""] * len(ids)

    titles = [_clauses(title) for title in column("title")]
    titles = [one if len(" ".join(one).split()) >= FEWEST_TITLE_WORDS else () for one in titles]
    places = zip(*map(column, ("authors", "year", "volume", "page")), strict=True)
    ways: list[tuple[list[Hashable], Keys]] = [
        ([key != ROW and one.casefold() for one in ids], lambda text: re.split(r"[|¦;] *", text)),
        ([next(_dois(doi), None) for doi in column("doi")], _dois),
        ([*titles], _titles_among(titles)),
        ([_place(*place) for place in places], _places),
    ]
    lookups = [(_unique(zip(own, ids, strict=True)), keys) for own, keys in ways]
    cited = []
    for own, text in zip(ids, table[references].str.casefold(), strict=True):
        found = (known.get(one) for known, keys in lookups if known for one in keys(text))
        cited.append(LIST_SEPARATOR.join(one for one in dict.fromkeys(found) if one and one != own))
    return pd.Series(cited, table.cells.index, dtype="str")


def _unique(pairs: Iterable[tuple[Hashable, str]]) -> dict[Hashable, str]:
    """The paper for each key. A key that two papers share, such as a title, is left out."""
    distinct = {(key, paper) for key, paper in pairs if key}
    counts = Counter(key for key, _ in distinct)
    return {key: paper for key, paper in distinct if counts[key] == 1}


def _dois(text: str) -> Iterator[str]:
    return (doi.rstrip(".") for doi in DOI.findall(text))


def _place(authors: str, year: str, volume: str, page: str) -> Hashable:
    return volume and page and (re.sub(r"\W", "", authors)[:2], year, volume, page)


def _places(text: str) -> Iterator[Hashable]:
    return (_place(*found) for found in PLACE.findall(text))


def _clauses(text: str) -> tuple[str, ...]:
    """A text cut at its punctuation, so that a title does not match within a longer one."""
    plain = re.sub(r"[^\w,;.:?!()]+", " ", text)
    return tuple(filter(None, map(str.strip, CLAUSE_END.split(plain))))


def _titles_among(titles: list[tuple[str, ...]]) -> Keys:
    lengths: dict[str, set[int]] = {}
    for title in filter(None, titles):
        lengths.setdefault(title[0], set()).add(len(title))

    def candidates(text: str) -> Iterator[Hashable]:
        clauses = _clauses(text)
        for start, clause in enumerate(clauses):
            yield from (clauses[start : start + length] for length in lengths.get(clause, ()))

    return candidates
