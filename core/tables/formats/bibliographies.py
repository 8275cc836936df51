"""RIS, BibTeX, and the tagged text of Web of Science and PubMed, as a table of papers.

All four give the same columns, so that files from different sources can be read as one table.
"""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ...errors import InputError
from ...wording import counted
from ..notes import Notes
from .damage import explaining
from .delimited import Parsed
from .records import from_records

Record = dict[str, list[str]]  # by tag
SIGNS = {
    "RIS": rb"(?m)^TY [^\w\n]{2,8}[A-Z]+\s*$",
    "PubMed": rb"(?m)^PMID- *\d+\s*$",
    "Web of Science": rb"(?m)^PT [A-Z]\s*\n(?:[A-Z][A-Z\d] |   )",
    "BibTeX": rb"(?m)^\s*@[A-Za-z]+\s*[{(][^,\n]*,\s*[\w-]+\s*=",
}
OPEN_CELL = rb'[,;\t]"[^"]*\Z'
# For each column its tags, of which the first that a record has counts; of keywords, all.
TAGS = {
    "RIS": {
        "title": "TI T1 CT BT", "authors": "AU A1", "venue": "JF JO T2 JA J2", "year": "PY Y1 DA",
        "keywords": "KW", "abstract": "AB N2", "doi": "DO DI", "volume": "VL", "page": "SP",
        "type": "TY", "language": "LA", "references": "CR references",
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
    },
    "BibTeX": {
        "id": "unique-id", "key": "key", "title": "title", "authors": "author",
        "venue": "journal journaltitle booktitle", "year": "year date",
        "keywords": "author_keywords keywords keywords-plus", "abstract": "abstract", "doi": "doi",
        "volume": "volume", "page": "pages", "type": "entry_type", "language": "language",
        "categories": "web-of-science-categories research-areas",
        "references": "references cited-references",
    },
}  # fmt: skip
COLUMNS = "title authors venue keywords year abstract categories type language doi volume page"
LISTS = ("authors", "keywords", "categories")


def format_of(content: bytes) -> str | None:
    """A table may quote a record in a cell, but then a quotation mark opens that cell."""
    start = content[:100_000].replace(b"\r", b"\n")
    for name, sign in SIGNS.items():
        if (found := re.search(sign, start)) and not re.search(OPEN_CELL, start[: found.start()]):
            return name
    return None


def read_bibliography(content: bytes, kind: str, name: str, notes: Notes) -> Parsed:
    text = re.sub("\r\n?", "\n", content.decode()).replace("\ufeff", "").replace("\u00a0", " ")
    if kind == "RIS":  # a word processor changes the spaces and the dash after a tag
        text = re.sub("(?m)^([A-Z][A-Z0-9]) +[-\u2013\u2014]( |$)", r"\1  - ", text)
    with explaining(name, f"{kind} file"):
        found = _bibtex(text, name, notes) if kind == "BibTeX" else _tagged(text, kind)
        papers = [_paper(record, TAGS[kind]) for record in found]
    if not papers:
        raise InputError(name, f"It holds no whole {kind} record.", "Export it again.")
    notes.add(f"{name} was read as {kind} text, with {counted(len(papers), 'record')}.")
    return from_records(dict(enumerate(papers, start=1)), name)


def _paper(record: Record, tags: dict[str, str]) -> dict[str, str | list[str]]:
    def values(column: str) -> list[str]:
        found = (record[tag] for tag in tags.get(column, "").split() if any(record.get(tag, [])))
        return [" ".join(value.split()) for value in next(found, []) if value]

    texts = {column: next(iter(values(column)), "") for column in COLUMNS.split()}
    texts["year"] = next(iter(re.findall(r"\d{4}", texts["year"])), "")
    texts["page"] = re.split(r"\W", texts["page"])[0]
    texts["doi"] = re.sub(r"(?i)^(https?://.*?/|doi:\s*)", "", texts["doi"])
    lists = {column: values(column) for column in LISTS}
    # 'Tobler, W. R.' in one database is 'Tobler, WR' in another.
    lists["authors"] = [
        re.sub(r"(?<=\b[A-Z])\.( ?(?=[A-Z]\.)|$)", "", one) for one in lists["authors"]
    ]
    keywords = (word for tag in tags["keywords"].split() for word in record.get(tag, []))
    lists["keywords"] = [" ".join(word.split()) for word in keywords if word]
    # A key such as Wang2020 may stand for two papers, and a title for many.
    digest = hashlib.sha256(repr([texts, lists]).encode()).hexdigest()[:10]
    own = [*values("id"), texts["doi"].lower(), "-".join([*values("key"), digest])]
    references = "; ".join(values("references"))
    return {"id": next(filter(None, own)), **texts, **lists, "references": references}


def _tagged(text: str, kind: str) -> Iterator[Record]:
    """Rispy knows the lines. Its records would cut a wrapped line, or drop an unclosed record."""
    from rispy import RisParser, WokParser

    parsers: dict[str, tuple[str, Callable[[str], tuple[str | None, str]]]] = {
        "RIS": ("TY", RisParser().parse_line),
        "Web of Science": ("PT", WokParser().parse_line),
        "PubMed": ("PMID", _pubmed_line),
    }
    start, parse_line = parsers[kind]
    by_line = ("AU", "CA", "CR") if kind == "Web of Science" else ("KW",)
    records: list[Record] = []
    last = ""
    for tag, value in map(parse_line, filter(str.strip, text.split("\n"))):
        if tag == start:
            records.append(defaultdict(list))
        if records and (tag or last in by_line):
            records[-1][last := tag or last].append(value)
        elif records:
            records[-1][last][-1] += f" {value}"
    for record in records:
        yield _tidied(record)


def _pubmed_line(line: str) -> tuple[str | None, str]:
    is_tagged = line[4:5] == "-" and line[:1].isupper()
    return (line[:4].strip(), line[5:].strip()) if is_tagged else (None, line.strip())


def _tidied(record: Record) -> Record:
    for tag in ("KW", "DE", "ID", "WC", "SC"):
        record[tag] = _pieces(record[tag], ";")
    record["MH"] = [term.split("/")[0].lstrip("*") for term in record["MH"]]
    record["doi"] = [one[:-6] for one in record["AID"] + record["LID"] if one.endswith(" [doi]")]
    record["references"] = [note for note in record["N1"] if note.startswith("References:")]
    return record


def _pieces(values: Iterable[str], mark: str) -> list[str]:
    return [piece.strip() for value in values for piece in value.split(mark)]


def _bibtex(text: str, name: str, notes: Notes) -> Iterator[Record]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.middlewares.names import split_multiple_persons_names

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # the notes say what failed
    blocks = parse_string(text, parse_stack=[]).blocks
    strings = {one.key.lower(): one.value for one in blocks if isinstance(one, model.String)}
    broken = []
    for block in blocks:
        entry = block
        while isinstance(entry, model.ParsingFailedBlock) and entry.ignore_error_block:
            entry = entry.ignore_error_block  # exports repeat keys and fields
        if isinstance(entry, model.ParsingFailedBlock):
            broken.append((block.start_line or 0) + 1)
        elif isinstance(entry, model.Entry):
            fields = {one.key.lower(): _expanded(one.value, strings) for one in entry.fields}
            wanted = " ".join(TAGS["BibTeX"].values()).split()
            record = {key: [_plain(fields[key])] for key in wanted if key in fields}
            people = split_multiple_persons_names(" ".join(fields.get("author", "").split()))
            record["author"] = [_person(one) for one in people if one != "others"]
            for key in (key for key in record if re.search("keywords|categories|areas", key)):
                is_by_comma = key == "keywords" and ";" not in record[key][0]
                record[key] = _pieces(record[key], "," if is_by_comma else ";")
            yield record | {"key": [entry.key], "entry_type": [entry.entry_type.lower()]}
    if broken:
        notes.warn(
            f"{name}: left out {counted(len(broken), 'entry')} whose braces or commas are wrong, "
            f"the first in line {broken[0]:,}."
        )


def _expanded(value: str, strings: dict[str, str]) -> str:
    """A field's text, with abbreviations that `@string` defines written out."""
    parts = re.split(r'(?<=["}\w])\s+#\s+(?=["{\w])', value.strip())
    if parts[1:] and not all(re.fullmatch(r'(?s)[\w:.-]+|".*"|\{.*\}', part) for part in parts):
        parts = [value.strip()]
    whole = (strings.get(part.lower(), part) for part in parts)
    return "".join(part[1:-1] if part[:1] in ('"', "{") else part for part in whole)


def _person(name: str) -> str:
    """`Ada Voss` and `Voss, Ada` are one person."""
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    parts = parse_single_name_into_parts(name, strict=False)
    surname, given = " ".join(parts.von + parts.last + parts.jr), " ".join(parts.first)
    return _plain(f"{surname}, {given}" if given else surname)


def _plain(text: str) -> str:
    """LaTeX is slow to parse, so only its commands go through the parser."""
    command = r"""\\(?:[`'^"~=.]|[uvHcdbkrt](?=[ {])) ?(?:\{\\?\w\}|\\?\w)|\\[A-Za-z]+ ?|\\."""
    text = re.sub(command, lambda found: _decoded(found[0]), text)
    return re.sub(r"[{}]", "", text).replace("~", " ")


@cache
def _decoded(command: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    try:
        return str(LatexNodes2Text().latex_to_text(command))
    except (IndexError, KeyError, TypeError, AttributeError):  # one that needs its arguments
        return ""
