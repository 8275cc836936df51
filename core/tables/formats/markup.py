"""What the XML formats share."""

from contextlib import suppress
from xml.parsers import expat

from ...errors import InputError

START_BYTES = 2**16


def root_name(content: bytes) -> str | None:
    """The first element's name without its prefix, or None if this is no XML."""
    names: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, _: names.append(name)
    parser.DefaultHandler = lambda _: None  # with this, entities are not expanded
    with suppress(expat.ExpatError, LookupError, ValueError):
        parser.Parse(content[:START_BYTES], False)
    return names[0].rpartition(":")[2] if names else None


def refuse_entities(content: bytes, name: str, kind: str) -> None:
    """A few entities that refer to each other can fill the memory."""
    spellings = ("<!ENTITY".encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be"))
    if any(spelling in content for spelling in spellings):
        raise InputError(name, "It defines XML entities.", f"Export it again as plain {kind}.")
