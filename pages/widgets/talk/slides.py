"""A talk's slides, each made once for as long as what it shows stays the same."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from core.runs.run import Run
from core.workspace.pins import MOST_PINS, Pin
from core.workspace.storage import stamp

from ..inspect.opened_run import opened_run
from ..shared.draft import Draft

if TYPE_CHECKING:
    from core.talk.slides import Slide
    from core.talk.sources import Sources

# Between them, the folders of runs and data sets have these.
TELLING_FILES = ("run.json", "results.json", "dataset.json", "recipe.toml")


def new_sources() -> "Sources":
    from core.talk.sources import Sources

    return Sources(opened_run, lambda dataset: Draft.of(dataset).prepared())


def slides_of(pins: Sequence[Pin], sources: "Sources") -> list["Slide"]:
    from core.talk.slides import slide_of

    slides = []
    for pin in pins:
        if pin.has_only_words or "study" in pin.view:  # a study's runs come and go
            slides.append(slide_of(pin, sources))
            continue
        unworded = pin.model_copy(update={"id": "any", "headline": "", "line": ""})
        key = unworded.model_dump_json() + _version(pin.folders)
        slide = _slide(key, unworded, sources)
        if not slide.is_final:
            _slide.clear(key, unworded, sources)
        slides.append(slide.worded_as(pin))
    return slides


def automatic_pins(run: Run, sources: "Sources") -> list[Pin]:
    return _automatic(_version([run.folder]), run, sources)


def _version(folders: Sequence[Path]) -> str:
    files = (folder / name for folder in folders for name in TELLING_FILES)
    return " ".join(f"{file} {stamp(file)}" for file in files)


@st.cache_resource(max_entries=2 * MOST_PINS, show_spinner=False)
def _slide(key: str, _pin: Pin, _sources: "Sources") -> "Slide":
    from core.talk.slides import slide_of

    return slide_of(_pin, _sources)


@st.cache_resource(max_entries=16, show_spinner=False)
def _automatic(version: str, _run: Run, _sources: "Sources") -> list[Pin]:
    from core.talk.automatic import automatic_talk

    return automatic_talk(_run, _sources)
