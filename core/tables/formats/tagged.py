"""Records whose lines start with tags: RIS, and the text of Web of Science and PubMed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

Record = dict[str, list[str]]  # by tag
Line = tuple[str | None, str]  # a line that continues another has no tag
# A word processor changes the spaces and the dash after a tag.
DASHES = ("-", "\u2013", "\u2014")
RIS_LINE = re.compile(r"([A-Z][A-Z\d])(\s*[-\u2013\u2014])(\s?)(.*)")
FIRST_TAGS = {"RIS": "TY", "Web of Science": "PT", "PubMed": "PMID"}


def tagged_records(text: str, kind: str, known_tags: Collection[str]) -> Iterator[Record]:
    # Files that were joined have a byte-order mark at each joint.
    written = (line.lstrip("\ufeff") for line in re.split("[\r\n]", text))
    filled = filter(str.strip, written)
    if kind == "RIS":
        lines = _ris_lines(filled, known_tags)
    else:
        lines = map(_pubmed_line if kind == "PubMed" else _web_of_science_line, filled)
    by_line = ("AU", "CA", "CR") if kind == "Web of Science" else ("KW",)
    records: list[Record] = []
    last = ""
    for tag, value in lines:
        if tag == FIRST_TAGS[kind]:
            records.append(defaultdict(list))
        if not records:
            continue
        last = tag or last
        if tag or last in by_line:
            records[-1][last].append(value)
        else:
            records[-1][last][-1] += f" {value}"
    return map(_tidied, records)


def _ris_lines(lines: Iterable[str], known_tags: Collection[str]) -> Iterator[Line]:
    """A wrapped line such as `UK - based firms` has no tag, unless its record writes tags so."""
    own_dash = None
    for line in lines:
        found = RIS_LINE.fullmatch(line)
        if not found:
            yield None, line.strip()
            continue
        tag, dash, space, value = found.groups()
        stands_apart = bool(space) or not value
        if tag == "TY" and stands_apart:
            own_dash = dash
        is_tag = stands_apart and (dash == own_dash or tag == "ER" or tag in known_tags)
        if is_tag or dash == "  -":
            yield tag, value.strip()
        else:
            yield None, line.strip()


def _web_of_science_line(line: str) -> Line:
    tag = line[:2]
    return tag if tag.strip() else None, line[3:].strip()


def _pubmed_line(line: str) -> Line:
    is_tagged = line[4:5] in DASHES and line[:1].isupper()
    return (line[:4].strip(), line[5:].strip()) if is_tagged else (None, line.strip())


def _tidied(record: Record) -> Record:
    for tag in ("KW", "DE", "ID", "WC", "SC"):
        record[tag] = pieces_of(record[tag], ";")
    record["MH"] = [term.split("/")[0].lstrip("*") for term in record["MH"]]
    record["doi"] = [one[:-6] for one in record["AID"] + record["LID"] if one.endswith(" [doi]")]
    record["references"] = [note for note in record["N1"] if note.startswith("References:")]
    return record


def pieces_of(values: Iterable[str], mark: str) -> list[str]:
    return [piece.strip() for value in values for piece in value.split(mark)]
