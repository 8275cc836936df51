"""Finding the dialect of delimited text, and where its table starts."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....errors import InputError
from ....recipes.data import ReadOptions
from ...files import suffix_of
from .dialects import SAMPLE_BYTES, SPACES, Dialect, first_rows, rows_of, sample_of
from .heading import names_columns

CANDIDATES = ["\t", "::", ";", ",", "|"]
TYPED_IDS = r'(?m)^"?[^\W\d][\w ]*::[^,;:\n]+[,;](.*[,;])?"?[^\W\d][\w ]*::'  # Gene::1,Drug::2
DECLARATION = re.compile(rb'"?sep=(.)"?[,;]*(?:\r\n?|\n)')
LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
# '#123,...' and '#,user,item' are rows; '# exported today' is not.
PROSE = re.compile(r"#+(\s[^,;\t]|\s*$)")


@dataclass(frozen=True)
class Body:
    """A file from its first line that is neither blank nor a comment."""

    content: bytes
    dialect: Dialect
    rows_above: int
    comments_above: int


class Evenness(NamedTuple):
    even: float  # the share of rows that have the usual number of cells
    split: float  # the share that have several
    width: int


def find_body(content: bytes, name: str, options: ReadOptions) -> Body:
    newline = "\n" if b"\n" in content[:SAMPLE_BYTES] else "\r"
    delimiter = options.delimiter
    declared = DECLARATION.match(content)
    if declared:
        content = content[declared.end() :]
        delimiter = delimiter or declared[1].decode()
    sample = sample_of(content, newline)
    comment = options.comment
    if comment is None:
        comment = _comment_mark(sample.splitlines())
    delimiter = delimiter or _guess_delimiter(sample, comment, name)
    delimiter = delimiter.replace("\\t", "\t")
    dialect = Dialect(delimiter, '"' not in delimiter, comment=comment, newline=newline)
    dialect = replace(dialect, padded=_is_padded(sample, dialect))
    if comment and options.comment is None:
        # Only now can a comment be told from a line within a quoted cell.
        first_lines = [row.first_line for row in rows_of(sample, dialect)]
        dialect = replace(dialect, comment=_comment_mark(first_lines))
    body = _below_comments(content, dialect, may_be_header=options.comment is None)
    body = replace(body, rows_above=body.rows_above + bool(declared))
    if dialect.quoting and not _quotes_are_balanced(body, name):
        return replace(body, dialect=replace(dialect, quoting=False))
    return body


def _comment_mark(lines: list[str]) -> str:
    if lines and lines[0].startswith("%") and not lines[0][1:2].isalnum():
        return "%"
    filled = [line for line in lines if line.strip()]
    marked = [line for line in filled if line.startswith("#")]
    prose = [line for line in marked if PROSE.match(line)]
    if not prose or len(marked) == len(filled):
        return ""
    return "#" if len(prose) > len(marked) / 2 else "# "


def _below_comments(content: bytes, dialect: Dialect, may_be_header: bool) -> Body:
    mark = dialect.comment.encode()
    comments: list[tuple[int, re.Match[bytes]]] = []
    rows_above = 0
    for line in LINE.finditer(content):
        if mark and line[0].startswith(mark):
            comments.append((rows_above, line))
        elif line[0].strip(b"\r\n") or not line[0]:
            break
        rows_above += 1
    if comments and may_be_header:
        row, last = comments[-1]
        titles = last[0].lstrip(mark + b" ")
        if _is_header(titles.decode(), line[0].decode()):
            return Body(content[last.end() - len(titles) :], dialect, row, len(comments) - 1)
    return Body(content[line.start() :], dialect, rows_above, len(comments))


def _is_header(comment: str, below: str) -> bool:
    """NumPy writes the header as a comment."""
    titles = re.split("[,;]", comment)
    return len(titles) > 1 and len(titles) == len(re.split("[,;]", below)) and names_columns(titles)


def _evenness(sample: str, dialect: Dialect) -> Evenness:
    widths = [len(row) for row in first_rows(sample, dialect) if row] or [1]
    several = Counter(width for width in widths if width > 1)
    width, count = several.most_common(1)[0] if several else (1, 0)
    found = Evenness(count / len(widths), several.total() / len(widths), width)
    if found.even > 0.5 or not dialect.quoting or '"' not in sample:
        return found
    return max(found, _evenness(sample, replace(dialect, quoting=False)))


def _guess_delimiter(sample: str, comment: str, name: str) -> str:
    scores = {
        delimiter: _evenness(sample, Dialect(delimiter, padded=True, comment=comment))
        for delimiter in CANDIDATES
    }
    if re.search(TYPED_IDS, sample) and max(scores[","].even, scores[";"].even) == 1:
        scores["::"] = Evenness(0, 0, 0)
    for delimiter in ("\t", "::"):
        if scores[delimiter].even > 0.9 or scores[delimiter].split == 1:
            return delimiter
    best = max(CANDIDATES, key=lambda delimiter: (scores[delimiter].even, scores[delimiter].width))
    if scores[best].even >= 0.5:
        return best
    widest = max(CANDIDATES, key=lambda delimiter: scores[delimiter].split)
    if scores[widest].split > 0.6:
        return widest
    lines = [line for line in sample.splitlines() if not (comment and line.startswith(comment))]
    text = "\n".join(lines)
    by_spaces = _evenness(sample, Dialect(SPACES, comment=comment))
    if _is_parted_by_spaces(text.split()[:5000], by_spaces, name):
        return SPACES
    if scores[best].even > 0.3:
        return best
    # One column: stray commas in it must not part its cells.
    return "\t" if "," in text and '"' not in text else ","


def _is_parted_by_spaces(tokens: list[str], score: Evenness, name: str) -> bool:
    if score.split <= 0.6:
        return False
    if sum(any(map(str.isdigit, token)) for token in tokens) > len(tokens) * 0.6:
        return True
    recurring = score.even < 0.8 and len(set(tokens)) < 0.7 * len(tokens)
    return (score.even > 0.95 or recurring) and suffix_of(name) != ".csv"


def _is_padded(sample: str, dialect: Dialect) -> bool:
    """Whether a quoted cell follows a delimiter and spaces, as in `u1, "a"`."""
    if not dialect.is_one_character or ' "' not in sample:
        return False
    plain = first_rows(sample, dialect)
    padded = first_rows(sample, replace(dialect, padded=True))
    rows = zip(plain, padded, strict=False)
    opens_late = any(
        cell.startswith(" ") and cell.lstrip().startswith('"') and cell.lstrip() not in other
        for row, other in rows
        for cell in row
    )
    edge = dialect.delimiter_pattern
    return opens_late and bool(re.search(rf'{edge} +"[^"]*+(""[^"]*+)*" *({edge}|\r|\n|$)', sample))


def _quotes_are_balanced(body: Body, name: str) -> bool:
    """Whether quotes enclose cells. An open one would silently swallow the rows after it."""
    content = body.content
    dialect = body.dialect
    if b'"' not in content:
        return True
    newline = dialect.newline.encode()
    for match in _quoted_cell(body).finditer(content):
        if match["unclosed"] is None:
            continue
        if dialect.delimiter == "\t" or len(dialect.delimiter.encode()) > 1:
            return False
        line = content[match.start() : match.start() + 10_000].partition(newline)[0]
        if line.count(b'"') % 2:
            row = body.rows_above + content.count(newline, 0, match.start()) + 1
            what = 'A cell opens with a quotation mark (") that is never closed.'
            raise InputError(f"{name}, row {row}", what, "Close it or remove it.")
    return True


def _quoted_cell(body: Body) -> re.Pattern[bytes]:
    """Matches a well-quoted cell or, failing that, a quote that opens a cell in vain."""
    dialect = body.dialect
    before = b" \t" if dialect.delimiter == SPACES else dialect.delimiter.encode()[-1:]
    inside_a_cell = rb"[^\n\r%s]" % re.escape(before)
    # A pattern that starts with the quote itself is searched far faster.
    opening = rb'(?<!%s) *"' % inside_a_cell if dialect.padded else rb'"(?<!%s")' % inside_a_cell
    closing = rb'"(?= *(?:[\r\n]|%s|\Z))' % dialect.delimiter_pattern.encode()
    pattern = rb'%s(?:(?:[^"]++|"")*+%s|(?P<unclosed>))' % (opening, closing)
    if has_comments(body):
        pattern = rb"(?<![^\r\n])%s[^\r\n]*|%s" % (re.escape(dialect.comment.encode()), pattern)
    return re.compile(pattern)


def has_comments(body: Body) -> bool:
    """Whether any line below the first starts like a comment."""
    dialect = body.dialect
    return bool(dialect.comment) and (dialect.newline + dialect.comment).encode() in body.content
