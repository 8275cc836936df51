"""Choosing to read text by its meaning, wherever text describes the targets."""

from contextlib import suppress

import streamlit as st

from core.data.networks.labels import find_target
from core.data.networks.meaning import Reader
from core.data.networks.network import Network
from core.errors import InputError
from core.tables.notes import Notes
from core.wording import in_bytes
from core.workspace.encoders import finding, hub

from ..shared.draft import Draft
from ..shared.text import plain, problems_shown

OTHER = "?"  # no name of a model
ABOUT = (
    "A sentence encoder knows that 'spy' and 'secret agent' mean nearly the same. That helps most "
    "where labels are few. It runs on this computer, and your text is sent nowhere."
)


def text_form(
    settings: Draft, name: str, target: str | None, network: Network, notes: Notes
) -> bool:
    """Whether a run could start with this choice."""
    if not name and not _has_text(network, target):
        return True
    first, second = st.columns(2)
    with first:
        is_other = _choice(settings, name)
    if is_other:
        with second:
            shown = "" if name in _offered() else name
            control = settings.control("text_model", shown, lambda typed: _typed(typed.strip()))
            about = "A model's name on huggingface.co, or a folder on this computer."
            st.text_input("Its name or folder", help=about, **control)
    if not name:
        return True
    try:
        is_here = finding.on_this_computer(name) is not None
    except InputError as problem:
        st.error(plain(f"{problem.what} {problem.remedy}"), icon=":material/error:")
        return False
    read = next((one for one in notes.remarks if one.startswith(Reader.READ)), "")
    if is_here:
        st.caption(plain(f"{read} The encoder is on this computer, so nothing is downloaded."))
    else:
        _about_download(settings, name, read)
    return True


def _has_text(network: Network, target: str | None) -> bool:
    with suppress(InputError):
        return bool(Reader(network, find_target(network, target)).candidates())
    return False


def _offered() -> dict[str, finding.Offered]:
    return {one.name: one for one in finding.OFFERED}


def _typed(name: str) -> dict[str, str | None]:
    return {"text_model": name or None}


def _choice(settings: Draft, name: str) -> bool:
    """Whether it is another encoder than those on offer."""
    options = {"": "Its words alone"}
    for one in finding.OFFERED:
        options[one.name] = f"Words and meaning, in {one.languages} ({in_bytes(one.size)})"
    options[OTHER] = "Words and meaning, by another encoder"
    # Until a name is typed, the recipe has nothing to show for this choice.
    wish = settings.key("another-encoder")
    is_other = name not in options or (not name and st.session_state.get(wish, False))

    def changes(chosen: str) -> dict[str, str | None]:
        st.session_state[wish] = chosen == OTHER
        return _typed("" if chosen == OTHER else chosen)

    shown = OTHER if is_other else name
    settings.choice("encoder", "Read text by", options, shown, changes, help=ABOUT)
    return is_other


def _about_download(settings: Draft, name: str, read: str) -> None:
    repository = finding.repository_of(name)
    said = f"{read} Start downloads {repository} from huggingface.co, once."
    if name in _offered():
        st.caption(plain(f"{said} It has {in_bytes(_offered()[name].size)}."))
        return
    known = settings.key(f"size-{name}")
    with st.container(horizontal=True, vertical_alignment="center"):
        line = st.empty()
        if known not in st.session_state and st.button("Look up its size", f"{known}-ask"):
            with problems_shown():
                st.session_state[known] = hub.look_up(repository).size
        if known in st.session_state:
            said += f" It has {in_bytes(st.session_state[known])}."
        line.caption(plain(said))
