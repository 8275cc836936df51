"""Text in any usual encoding to UTF-8."""

import codecs
import re
import unicodedata
from itertools import islice

import charset_normalizer

from ...errors import InputError
from ..notes import Notes

BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "koi8_r"]
LEGACY += ["gb18030", "big5", "cp932", "euc_jp", "cp949", "mac_roman", "cp850"]
FOR_LATIN_TEXT = ["cp1252", "cp1250", "mac_roman", "cp850", "gb18030"]
# Signs that ordinary text has next to letters. Any other there points to the wrong code page.
INSIDE_WORDS = "\u2019\u2013\u2014\u00a0\u00ad\u00b4·…"
AFTER_WORDS = INSIDE_WORDS + "®™©°²ºªµ»«“”€£"


def as_utf8(content: bytes, encoding: str | None, name: str, notes: Notes) -> bytes:
    guessed = encoding is None
    if encoding is None:
        encoding = _unicode_encoding(content, name)
        if encoding == "utf-8":
            return content.removeprefix(codecs.BOM_UTF8)
        if encoding is None:
            encoding = _legacy_encoding(content)
            notes.add(f"{name} is not UTF-8; it was read as {encoding}.")
    try:
        text = content.decode(encoding)
    except LookupError as error:
        remedy = "Give one such as utf-8 or cp1252, or leave it out."
        raise InputError(name, f"'{encoding}' is no known encoding.", remedy) from error
    except UnicodeError as error:
        if not guessed:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            remedy = "Choose another encoding, or leave it out."
            raise InputError(f"{name}, row {line}", f"This is not {encoding}.", remedy) from error
        text = content.decode(encoding, errors="replace")
        damaged = text.count("\ufffd")
        notes.warn(f"{name}: {damaged:,} unreadable characters were replaced by \ufffd.")
    return text.removeprefix("\ufeff").encode()


def _unicode_encoding(content: bytes, name: str) -> str | None:
    for byte_order_mark, encoding in BYTE_ORDER_MARKS:
        if content.startswith(byte_order_mark):
            return encoding
    head = content[:4096].rstrip(b"\0")
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19]", head))
    if controls > len(head) / 25 or head.startswith(b"%PDF"):
        remedy = "Save it as CSV, Excel, Parquet or JSON Lines."
        raise InputError(name, "This is not a table in a format that PathLens reads.", remedy)
    if content.isascii():
        return "utf-8"
    try:
        content.decode()
    except UnicodeDecodeError:
        text = content.decode(errors="replace")
        broken = text.count("\ufffd")
        valid = len(text) - len(text.encode("ascii", errors="ignore")) - broken
        return "utf-8-sig" if valid > 2 * broken else None
    return "utf-8"


def _legacy_encoding(content: bytes) -> str:
    places = (match.start() for match in islice(re.finditer(rb"[\x80-\xff]+", content), 2000))
    starts = sorted({content.rfind(b"\n", max(0, place - 2000), place) + 1 for place in places})
    sample = b"\n".join(content[start : start + 2000].partition(b"\n")[0] for start in starts)
    # Statistics tell code pages apart badly on a few accented names, so those are tried in turn.
    oddness = {name: _oddness(sample.decode(name, errors="replace")) for name in FOR_LATIN_TEXT}
    best = min(oddness, key=lambda name: max(oddness[name], 0.2))  # a little is always there
    if oddness[best] < 0.5:
        return best
    match = charset_normalizer.from_bytes(sample, cp_isolation=LEGACY).best()
    return match.encoding if match else "cp1252"


def _oddness(text: str) -> float:
    """The share of the non-ASCII stretches that text in Latin letters would not have."""
    runs = list(re.finditer(r"[^\x00-\x7f]+", text))
    words = "".join(word for word in re.split(r"[\s,;]", text) if not word.isascii())
    if len(words) > 12 and sum(len(run[0]) for run in runs) > len(words) / 2:
        return 1.0
    odd = 0
    for run in runs:
        before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
        in_word = before.isalpha() and (after.isalpha() or run[0] not in AFTER_WORDS)
        letters = [c for c in run[0] if c.isalpha() and c not in AFTER_WORDS]
        odd += (
            len(run[0]) > 3
            or "\ufffd" in run[0]
            or any("LATIN" not in unicodedata.name(letter, "") for letter in letters)
            or (in_word and len(letters) < len(run[0].strip(INSIDE_WORDS)))
            or (before.islower() and run[0][0].isupper())
            or (len(letters) > 1 and not before.isalpha() and not after.isalpha())
        )
    return odd / max(len(runs), 1)
