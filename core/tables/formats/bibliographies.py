"""RIS, BibTeX, and the tagged text of Web of Science and PubMed, as a table of papers.

All four give the same columns, so that files from different sources can be read as one table.
"""

import hashlib
import re
from dataclasses import replace
from io import BytesIO, TextIOWrapper

from ...errors import InputError
from ...wording import counted
from ..notes import Notes
from .bibtex import as_released, bibtex_records
from .damage import explaining
from .delimited.reading import Parsed
from .records import from_records
from .tagged import Record, tagged_records

SIGNS = {
    "RIS": rb"(?m)^TY[^\w\n,;|]{0,4}(-|\xe2\x80[\x93\x94])[^\w\n,;|]{0,4}\w.*\n\s*[A-Z][A-Z\d]\W",
    "PubMed": rb"(?m)^PMID- *\d+\s*$",
    "Web of Science": rb"(?m)^PT [A-Z]\s*\n(?:[A-Z][A-Z\d] |   )",
    "BibTeX": rb"(?m)^\s*@[A-Za-z]+\s*[{(][^,\n]*,\s*[\w-]+\s*=",
}
OPEN_CELL = rb'[,;\t]"[^"]*\Z'
# For each column its tags, of which the first that a record has counts; of keywords, all.
# The details and the address are no columns: they tell apart papers that are otherwise alike.
TAGS = {
    "RIS": {
        "title": "TI T1 CT BT", "authors": "AU A1", "venue": "JF JO T2 JA J2", "year": "PY Y1 DA",
        "keywords": "KW", "abstract": "AB N2", "doi": "DO DI", "volume": "VL", "page": "SP",
        "type": "TY", "language": "LA", "references": "CR references",
        "details": "IS EP DA C7 AN ET PB", "address": "UR",
    },
    "PubMed": {
        "id": "PMID", "title": "TI BTI", "authors": "FAU AU CN", "venue": "JT TA", "year": "DP",
        "keywords": "MH OT", "abstract": "AB", "doi": "doi", "volume": "VI", "page": "PG",
        "type": "PT", "language": "LA",
    },
    "Web of Science": {
        "id": "UT", "title": "TI", "authors": "AU CA", "venue": "SO", "year": "PY",
        "keywords": "DE ID", "abstract": "AB", "doi": "DI", "volume": "VL", "page": "BP",
        "type": "DT PT", "language": "LA", "categories": "WC SC", "references": "CR",
        "details": "IS EP PD AR",
    },
    "BibTeX": {
        "id": "unique-id", "key": "key", "title": "title", "authors": "author",
        "venue": "journal journaltitle booktitle", "year": "year date",
        "keywords": "author_keywords keywords keywords-plus", "abstract": "abstract", "doi": "doi",
        "volume": "volume", "page": "pages", "type": "entry_type", "language": "language",
        "categories": "web-of-science-categories research-areas",
        "references": "references cited-references",
        "details": "number issue pages month eid eprint edition publisher", "address": "url",
    },
}  # fmt: skip
COLUMNS = "title authors venue keywords year abstract categories type language doi volume page"
LISTS = ("authors", "keywords", "categories")


def format_of(content: bytes) -> str | None:
    """A table may quote a record in a cell, but then a quotation mark opens that cell."""
    start = content[:100_000].replace(b"\r", b"\n")
    for name, sign in SIGNS.items():
        found = re.search(sign, start)
        if found and not re.search(OPEN_CELL, start[: found.start()]):
            return name
    return None


def read_bibliography(content: bytes, kind: str, name: str, notes: Notes) -> Parsed:
    tags = TAGS[kind]
    known_tags = set(" ".join(tags.values()).split())
    with explaining(name, f"{kind} file"):
        if kind == "BibTeX":
            text = TextIOWrapper(BytesIO(content), "utf-8").read()  # with any line ending
            records = bibtex_records(text, known_tags, name, notes)
        else:
            records = tagged_records(content.decode(), kind, known_tags)
        papers = [_paper(record, kind) for record in records]
    if not papers:
        raise InputError(name, f"It holds no whole {kind} record.", "Export it again.")
    notes.add(f"{name} was read as {kind} text, with {counted(len(papers), 'record')}.")
    return replace(from_records(dict(enumerate(papers, start=1)), name), opaque=("record",))


def _paper(record: Record, kind: str) -> dict[str, str | list[str]]:
    """A record as a row of the table of papers.

    Its column `record` is the paper's key. `id` is a key without the details, which is kept for the
    recipes that name it.
    """
    tags = TAGS[kind]
    texts, lists = _columns(record, tags)
    references = "; ".join(_values(record, tags, "references"))
    if kind == "BibTeX":
        record = as_released(record)
    # A key such as Wang2020 may stand for two papers, and a title for many.
    by_content = "-".join([*_values(record, tags, "key"), _digest(list(_columns(record, tags)))])
    given = next(iter(_values(record, tags, "id")), "")
    doi = texts["doi"].lower()
    details = _details(record, tags, has_page=bool(texts["page"]))
    by_details = f"{by_content}-{_digest(details)}" if details else by_content
    return {
        "id": given or doi or by_content,
        **texts,
        **lists,
        "references": references,
        "record": given or (doi if doi.startswith("10.") else by_details),
    }


def _columns(record: Record, tags: dict[str, str]) -> tuple[dict[str, str], dict[str, list[str]]]:
    texts = {column: next(iter(_values(record, tags, column)), "") for column in COLUMNS.split()}
    texts["year"] = next(iter(re.findall(r"\d{4}", texts["year"])), "")
    texts["page"] = re.split(r"\W", texts["page"])[0]
    texts["doi"] = re.sub(r"(?i)^(https?://.*?/|doi:\s*)", "", texts["doi"])
    lists = {column: _values(record, tags, column) for column in LISTS}
    # 'Tobler, W. R.' in one database is 'Tobler, WR' in another.
    lists["authors"] = [
        re.sub(r"(?<=\b[A-Z])\.( ?(?=[A-Z]\.)|$)", "", one) for one in lists["authors"]
    ]
    lists["keywords"] = _all_values(record, tags, "keywords")
    return texts, lists


def _values(record: Record, tags: dict[str, str], column: str) -> list[str]:
    """Of the column's first tag that the record has."""
    for tag in tags.get(column, "").split():
        if any(record.get(tag, [])):
            return [_tidied(value) for value in record[tag] if value]
    return []


def _all_values(record: Record, tags: dict[str, str], column: str) -> list[str]:
    values = (value for tag in tags.get(column, "").split() for value in record.get(tag, []))
    return [_tidied(value) for value in values if value]


def _tidied(value: str) -> str:
    return " ".join(value.replace("\ufeff", "").split())


def _details(record: Record, tags: dict[str, str], has_page: bool) -> list[str]:
    """The values that tell alike papers apart.

    An address may change from one export to the next, so it counts only if nothing else can.
    """
    details = _all_values(record, tags, "details")
    return details if details or has_page else _values(record, tags, "address")


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:10]
