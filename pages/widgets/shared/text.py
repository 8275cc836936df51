"""Sentences on screen. Streamlit renders Markdown nearly everywhere; users' text must not be."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.learning.memory import is_out_of_memory
from core.workspace.presenting import is_presenting

# Streamlit makes links, emoji and arrows after it has read the escapes, so an invisible joiner
# has to break those patterns up.
LATE_PATTERNS = re.compile(r"(:(?=\S)|@|www(?=\.)|[<>~](?=[-=])|-(?=[->]))")
ESCAPED_CODE = re.compile(r"(?<=\s)\\`[a-z](\w| |\\[._-])*\\`")
# The screens that exist while presenting, in their order.
TOUR = (
    "start",
    "question",
    "results",
    "why",
    "how_it_works",
    "weights",
    "attention",
    "playground",
    "embeddings",
    "explore",
)


def plain(text: object) -> str:
    broken = LATE_PATTERNS.sub("\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", broken)


def lead(sentence: str, place: DeltaGenerator | None = None) -> None:
    """`place` is for a sentence that stands above the controls that it depends on."""
    (place or st).container(key="lead").markdown(plain(sentence))


def bullets(sentences: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))


def warnings(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        st.warning(plain(sentence), icon=":material/warning:")


def _with_code(remedy: str) -> str:
    """A command or a key stands in backticks. Inside them, Markdown reads nothing."""
    return ESCAPED_CODE.sub(lambda code: code[0].replace("\\", ""), plain(remedy))


def show_problem(problem: InputError, with_remedy: bool = True) -> None:
    said = plain(f"{problem.where}: {problem.what}")
    if with_remedy and problem.remedy:
        said += f" {_with_code(problem.remedy)}"
    st.error(said, icon=":material/error:")
    pointer = getattr(problem, "pointer", None)
    if pointer:
        st.code(pointer, language=None)


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        show_problem(problem)


def show_fault(error: Exception) -> bool:
    """For what nobody foresaw: one line on screen. Streamlit logs the details to the terminal."""
    if isinstance(error, InputError):
        show_problem(error)
    elif is_out_of_memory(error):
        st.error("Memory ran out. Use a part of the data.")
    else:
        said = f"PathLens failed here ({type(error).__name__}). Your files and choices are saved; "
        st.error(said + "the terminal has the details.")
    return True


def go_button(label: str, screen: str, primary: bool = True, key: str | None = None) -> None:
    if is_presenting() and screen not in TOUR:
        return
    if st.button(label, key, type="primary" if primary else "secondary"):
        st.switch_page(f"pages/{screen}.py")


def dead_end(sentence: str, label: str, screen: str) -> NoReturn:
    """For a screen with nothing to show: say what to do next, with a button."""
    lead(sentence)
    go_button(label, screen)
    st.stop()
