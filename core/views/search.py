"""Finding rows of a table by parts of their names or ids, whatever the case and the accents.

The table has `id`, and perhaps `name`. A `detail` is shown and searched in place of the id, so it
should end in one. Of equally good matches, those with a greater `weight` come first.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..wording import named

MOST_MATCHES = 50
LONGEST_SEARCH = 300
KEPT_COLUMNS = 8
FEW_ROWS = 2000  # are folded anew each time, so that they do not push a large table out
# Unicode does not take these apart into a letter and an accent.
PLAIN_LETTERS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
    "ς": "\N{GREEK SMALL LETTER SIGMA}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
# How well a row matches, best first. With several words, the worst one counts.
EXACT = 0
BEGINS_A_WORD = 1
BEGINS_THE_ID = 2
IN_THE_NAME = 3
IN_THE_ID = 4
NOWHERE = 5


@dataclass(frozen=True)
class Matches:
    typed: str
    rows: list[int]  # the best few, best first
    total: int

    @property
    def remark(self) -> str:
        """About what is not listed."""
        more = self.total - len(self.rows)
        if not self.typed:
            return f"{more:,} more. Type a part of a name or an id." if more else ""
        if not self.total:
            return f"Nothing matches {named(self.typed)}."
        return f"{more:,} more. Type on to narrow them down." if more else ""


def search(table: pd.DataFrame, typed: str, most: int = MOST_MATCHES) -> Matches:
    """The rows that hold every word: exact matches, then beginnings of words, then the rest."""
    typed = " ".join(typed[:LONGEST_SEARCH].split())
    phrase: str = _fold(pa.array([typed], pa.large_string()))[0].as_py()
    if not phrase.strip():
        return Matches("", _first_rows(table, most), len(table))
    names = _folded(table.get("name", table["id"]))
    ids = _folded(table.get("detail", table["id"]))
    rows = np.arange(len(table))
    grades = np.zeros(len(table), np.int8)
    for word in _words(phrase):
        grades = np.maximum(grades, _grades(names, ids, word))
        (kept,) = np.nonzero(grades < NOWHERE)
        if _is_worth_copying(kept, names):
            rows = rows[kept]
            grades = grades[kept]
            names = names.take(kept)
            ids = ids.take(kept)
    is_own_id = pc.ends_with(ids, f" {phrase}") if "detail" in table else pc.equal(ids, phrase)
    grades[_mask(pc.or_(pc.equal(names, phrase), is_own_id))] = EXACT
    order = {
        "grade": grades,
        "lightness": -_weights(table)[rows],
        "begins_otherwise": pc.invert(pc.starts_with(names, phrase)),
        "length": pc.binary_length(names),
        "row": rows,
    }
    total = int(np.count_nonzero(grades < NOWHERE))
    best = _smallest(pa.table(order), min(most, total))
    return Matches(typed, rows[best].tolist(), total)


def described(table: pd.DataFrame, rows: list[int]) -> list[dict[str, str]]:
    """Each row's `id`, its `name`, and the `detail` that tells it from its namesakes."""
    ids = _listed(table["id"], rows)
    names = _listed(table.get("name", table["id"]), rows)
    details = _listed(table.get("detail", table["id"]), rows)
    return [
        {"id": own, "name": name or detail, "detail": "" if name in ("", detail) else detail}
        for own, name, detail in zip(ids, names, details, strict=True)
    ]


def called(table: pd.DataFrame, row: int) -> str:
    """Its name, followed by its id if other rows have that name too."""
    (one,) = described(table, [row])
    if one["detail"] and (table.get("name", table["id"]) == one["name"]).sum() > 1:
        return f"{one['name']} ({one['detail']})"
    return one["name"]


def _words(phrase: str) -> list[str]:
    """The longest first, since it leaves the fewest rows. "Han, Jiawei" finds Jiawei Han."""
    words = {word.rstrip(",;") or word for word in phrase.split()}
    return sorted(words, key=len, reverse=True)


def _grades(names: pa.Array, ids: pa.Array, word: str) -> np.ndarray:
    grades = np.full(len(names), NOWHERE, np.int8)
    in_id, begins_id = _places(ids, word)
    in_name, begins_name = _places(names, word)
    grades[in_id] = IN_THE_ID
    grades[in_name] = IN_THE_NAME
    grades[begins_id] = BEGINS_THE_ID
    grades[begins_name] = BEGINS_A_WORD
    return grades


def _places(texts: pa.Array, word: str) -> tuple[np.ndarray, np.ndarray]:
    """The texts that hold the word, and those in which it begins a word."""
    (holding,) = np.nonzero(_mask(pc.match_substring(texts, word)))
    pattern = r"(?:^|[^\pL\pN])" + "".join(rf"\x{{{ord(c):x}}}" for c in word)
    if _is_worth_copying(holding, texts):
        return holding, holding[_mask(pc.match_substring_regex(texts.take(holding), pattern))]
    return holding, np.flatnonzero(_mask(pc.match_substring_regex(texts, pattern)))


def _is_worth_copying(some: np.ndarray, texts: pa.Array) -> bool:
    """One letter is in most texts, and taking those out costs more than it saves."""
    return len(some) < len(texts) / 2


def _first_rows(table: pd.DataFrame, most: int) -> list[int]:
    rows = np.arange(len(table))
    if "weight" in table:
        rows = _smallest(pa.table({"lightness": -_weights(table), "row": rows}), most)
    return [int(row) for row in rows[:most]]


def _weights(table: pd.DataFrame) -> np.ndarray:
    return table["weight"].to_numpy(float) if "weight" in table else np.zeros(len(table))


def _smallest(order: pa.Table, most: int) -> np.ndarray:
    if not len(order) or not most:
        return np.zeros(0, int)
    by = [(column, "ascending") for column in order.column_names]
    return np.asarray(pc.select_k_unstable(order, most, by), int)


def _mask(answers: pa.Array) -> np.ndarray:
    return np.asarray(answers.to_numpy(zero_copy_only=False), bool)


def _texts(column: pd.Series) -> pa.ChunkedArray:
    texts = pa.array(column.astype("str"), pa.large_string())
    return texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])


def _listed(column: pd.Series, rows: list[int]) -> list[str]:
    return [text or "" for text in _texts(column.take(rows)).to_pylist()]


@dataclass(frozen=True)
class _Stored:
    """Texts, known by their place in memory: views make new frames of the same columns."""

    place: tuple[object, ...]
    texts: pa.ChunkedArray = field(compare=False)  # held, so that nothing else takes that place


def _folded(column: pd.Series) -> pa.Array:
    texts = _texts(column)
    if len(texts) <= FEW_ROWS:
        return _fold(texts.combine_chunks())
    return _folded_once(_Stored(tuple(map(_place_of, texts.chunks)), texts))


def _place_of(chunk: pa.Array) -> tuple[int, ...]:
    addresses = (buffer.address for buffer in chunk.buffers() if buffer is not None)
    return chunk.offset, len(chunk), *addresses


@lru_cache(KEPT_COLUMNS)
def _folded_once(stored: _Stored) -> pa.Array:
    return _fold(stored.texts.combine_chunks())


def _fold(texts: pa.Array) -> pa.Array:
    texts = texts.fill_null("")
    is_accented = pc.invert(pc.string_is_ascii(texts))
    accented = pc.utf8_lower(pc.utf8_normalize(texts.filter(is_accented), "NFKD"))
    plain = pc.replace_substring_regex(accented, r"\p{Mn}", "")
    for letter, replacement in PLAIN_LETTERS.items():
        plain = pc.replace_substring(plain, letter, replacement)
    return pc.replace_with_mask(pc.ascii_lower(texts), is_accented, plain)
