"""A talk as one HTML file that plays offline."""

from collections.abc import Sequence

import jinja2

from ..talk.assets import SCRIPTS, STYLES
from ..talk.pictures import listed_points
from ..talk.slides import Slide
from ..views.libraries import LIBRARIES, library_file
from ..workspace.pins import TEXT
from ..workspace.presenting import refuse_if_presenting
from .page import ASSETS


def talk_file(slides: Sequence[Slide], terms: Sequence[str] = ()) -> str:
    """`terms` are paragraphs on where the data is from, which become the last slide."""
    refuse_if_presenting("Export")
    if terms:
        slides = [*slides, Slide(TEXT, "Source and terms", listed_points(terms))]
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True)
    return environment.get_template("talk/talk.html").render(
        title=slides[0].headline,
        slides=[slide.as_dict() for slide in slides],
        libraries=[library_file(name).read_text(encoding="utf-8") for name in LIBRARIES],
        scripts=SCRIPTS,
        styles=STYLES,
    )
