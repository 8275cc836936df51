"""BibTeX entries as records of plain text."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache

from ...wording import counted
from ..notes import Notes
from .tagged import Record, pieces_of

ACCENT = r"""\\(?:[`'^"~=.]|[uvHcdbkrt](?=[ {])) ?(?:\{(?:[^{}]|\{[^{}]*\})+\}|\\?\w)"""
TILDE_ACCENT = re.compile(rf"(?=\\~){ACCENT}")
MARKUP = re.compile(rf"{ACCENT}|\\[A-Za-z]+ ?|\\.|[{{}}~]")
NOT_COMMANDS = {"{": "", "}": "", "~": " "}
# The names as the released ids of papers spell them.
FORMER_AUTHORS = "former authors"


def bibtex_records(text: str, wanted: Collection[str], name: str, notes: Notes) -> Iterator[Record]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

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
            record = _record({key: fields[key] for key in wanted if key in fields})
            yield record | {"key": [entry.key], "entry_type": [entry.entry_type.lower()]}
    if broken:
        notes.warn(
            f"{name}: left out {counted(len(broken), 'entry')} whose braces or commas are wrong, "
            f"the first in line {broken[0]:,}."
        )


def as_released(record: Record) -> Record:
    """The record as it was read when ids were first made from it, which stored runs hold."""
    former = record | {"author": record[FORMER_AUTHORS]}
    stripped = str.maketrans(NOT_COMMANDS)
    texts = {tag: [one.translate(stripped) for one in values] for tag, values in former.items()}
    return texts | {"key": record["key"]}


def _record(fields: dict[str, str]) -> Record:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    record = {key: [_plain(value)] for key, value in fields.items()}
    authors = " ".join(fields.get("author", "").split())
    # The library drops a command that starts a name after 'and', and cuts `Mu\~noz` at its tilde.
    without_tildes = TILDE_ACCENT.sub(lambda found: _decoded(found[0]), authors)
    record["author"] = _people(_split_outside_braces(without_tildes, r"(?i: and )"))
    record[FORMER_AUTHORS] = _people(split_multiple_persons_names(authors))
    for key in record:
        if re.search("keywords|categories|areas", key):
            is_by_comma = key == "keywords" and ";" not in record[key][0]
            record[key] = pieces_of(record[key], "," if is_by_comma else ";")
    return record


def _split_outside_braces(text: str, mark: str, quotes_enclose: bool = False) -> list[str]:
    pieces = []
    start = 0
    depth = 0
    is_quoted = False
    for token in re.finditer(rf'\\[^ ]|[{{}}"]|(?P<mark>{mark})', text):
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth = max(depth - 1, 0)
        elif token[0] == '"' and quotes_enclose and not depth:
            is_quoted = not is_quoted
        elif token["mark"] and not depth and not is_quoted:
            pieces.append(text[start : token.start()].strip())
            start = token.end()
    return [*pieces, text[start:].strip()]


def _expanded(value: str, strings: dict[str, str]) -> str:
    """A field's text, with abbreviations that `@string` defines written out."""
    parts = [value.strip()]
    if "#" in value:
        parts = _split_outside_braces(value, "#", quotes_enclose=True)
    whole = (strings.get(part.lower(), part) for part in parts)
    return "".join(part[1:-1] if part[:1] in ('"', "{") else part for part in whole)


def _people(names: Iterable[str]) -> list[str]:
    return [_person(name) for name in names if name and name != "others"]


@lru_cache(maxsize=2**12)
def _person(name: str) -> str:
    """`Ada Voss` and `Voss, Ada` are one person."""
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    parts = parse_single_name_into_parts(name, strict=False)
    surname = " ".join(parts.von + parts.last + parts.jr)
    given = " ".join(parts.first)
    return _plain(f"{surname}, {given}" if given else surname)


def _plain(text: str) -> str:
    """Text without LaTeX markup.

    Only the commands are parsed, since parsing is slow and a field's `%` or `$` is mostly text.
    """
    return MARKUP.sub(lambda found: _decoded(found[0]), text)


@cache
def _decoded(markup: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    if markup in NOT_COMMANDS:
        return NOT_COMMANDS[markup]
    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    try:
        return str(LatexNodes2Text().latex_to_text(markup))
    except (IndexError, KeyError, TypeError, AttributeError):  # one that needs its arguments
        return ""
