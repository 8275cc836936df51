"""The Trash view of the Runs screen."""

import streamlit as st

from core.runs.management import restore
from core.wording import counted, in_bytes, listed, named
from core.workspace.trash import Deleted, empty_trash, list_trash, trash_bytes

from ..shared import notices
from ..shared.text import bullets, lead, plain

MOST_NAMED = 5
OLD_FILES = "uploaded files that no data set has any more"


def trash() -> None:
    held = list_trash()
    size = trash_bytes()
    if not held and not size:
        lead("The trash is empty. Deleted runs, data sets and studies wait here.")
        return
    kinds = [deleted.kind for deleted in held]
    what = listed(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
    lead(f"The trash holds {what or OLD_FILES}. Emptying it frees {in_bytes(size)}.")
    contents = hash(tuple(held))
    with st.popover("Empty the trash", icon=":material/delete_forever:", key=f"ask-{contents}"):
        st.markdown("This cannot be undone. It deletes for good:")
        names = [f"the {one.kind} {named(one.label, 200)}" for one in held[:MOST_NAMED]]
        more = [f"{len(held) - MOST_NAMED:,} more, listed below"] * (len(held) > MOST_NAMED)
        bullets([*names, *more, f"any {OLD_FILES}"])
        st.button(
            "Delete for good", f"empty-{contents}", type="primary", on_click=_empty, args=(held,)
        )
    for deleted in held:
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            with st.container(gap=None):
                st.markdown(plain(deleted.label))
                st.caption(f"This {deleted.kind} came here on {deleted.when:%d %b at %H:%M}.")
            st.button("Restore", f"restore-{deleted.stamp}", on_click=_restore, args=(deleted,))


def _restore(deleted: Deleted) -> None:
    with notices.attempting():
        said = f"The {deleted.kind} {named(deleted.label, 200)} is back."
        restore(deleted)
        notices.tell(said)


def _empty(shown: list[Deleted]) -> None:
    with notices.attempting():
        empty_trash(shown)
        notices.dismiss()
