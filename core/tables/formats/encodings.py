"""Text in any usual encoding to UTF-8."""

import codecs

import chardet

from ...errors import InputError
from ...fixes import Fix
from ..notes import Notes

UNICODE = [
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
]
CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("koi8_r", "mac_roman", "gb18030", "big5", "cp932", "euc_jp", "cp949"),
]
EXAMINED_BYTES = 2**24
LEAST_CONFIDENCE = 0.1
AS_WESTERN = Fix.of("Read it as Western European", "read", "encoding", value="cp1252")


def as_utf8(content: bytes, encoding: str | None, name: str, notes: Notes) -> bytes:
    if encoding is None:
        encoding = _detected(content, name, notes)
    try:
        text = content.decode(encoding)
    except LookupError as error:
        remedy = "Give one such as utf-8 or cp1252, or leave it out."
        raise InputError(name, f"'{encoding}' is no known encoding.", remedy) from error
    except UnicodeError as error:
        row = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        remedy = "Set read.encoding to the file's encoding, or save it again as UTF-8."
        problem = InputError(f"{name}, row {row}", f"This is not {encoding}.", remedy)
        raise problem.offering(AS_WESTERN) from error
    if encoding == "utf-8":  # spares a large file a copy
        return content.removeprefix(codecs.BOM_UTF8)
    return text.removeprefix("\ufeff").encode()


def _detected(content: bytes, name: str, notes: Notes) -> str:
    found = chardet.detect(
        content,
        max_bytes=EXAMINED_BYTES,
        include_encodings=UNICODE + CODE_PAGES,
        compat_names=False,
    )
    encoding = found["encoding"]
    if encoding is None:
        remedy = "Save it as CSV, Excel, Parquet or JSON Lines. If it is text, set read.encoding."
        raise InputError(name, "This is not a table in a format that PathLens reads.", remedy)
    if encoding in UNICODE:
        return "utf-8" if encoding == "ascii" else encoding
    notes.add(f"{name} is not UTF-8; it was read as {encoding}.")
    if encoding != "cp1252" and found["confidence"] < LEAST_CONFIDENCE:
        notes.warn(
            f"{name}: {encoding} is an uncertain guess. Check the letters with accents.",
            AS_WESTERN,
            Fix.of(f"It is {encoding}", "read", "encoding", value=encoding),
        )
    return encoding
