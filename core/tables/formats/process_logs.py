"""XES, the format of process mining, as a table of events."""

from io import BytesIO
from xml.etree.ElementTree import Element, iterparse

from .. import limits
from .damage import explaining
from .delimited.reading import Parsed
from .markup import refuse_entities
from .records import from_records


def read_process_log(content: bytes, name: str) -> Parsed:
    """A case's own attributes start with `case:`, as they do in pm4py's tables."""
    refuse_entities(content, name, "XES")
    events: list[dict[str, str]] = []
    with explaining(name, "XES file"):
        for _, element in iterparse(BytesIO(content)):
            if element.tag.rpartition("}")[2] == "trace":
                case = {"case:concept:name": f"case {len(events)}"} | _attributes(element, "case:")
                events += [case | _attributes(one, "") for one in element.iterfind("{*}event")]
                limits.check(name, len(events), limits.ROWS, "rows")
                element.clear()
    return from_records(dict(enumerate(events, start=1)), name)


def _attributes(element: Element, prefix: str) -> dict[str, str]:
    return {prefix + one.attrib["key"]: one.get("value", "") for one in element if one.get("key")}
