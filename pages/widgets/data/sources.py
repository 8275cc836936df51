"""Where data comes from: stored data sets, templates and downloads."""

import streamlit as st

from core.workspace.datasets import Dataset, list_datasets
from core.workspace.downloads import Download
from core.workspace.samples import TEMPLATES

from ..shared import selection
from ..shared.deleting import delete_button, say_missing, show_unreadable
from ..shared.stored_choice import choose_one
from ..shared.text import plain, problems_shown


def heading(current: Dataset | None) -> None:
    """The title and the choice of a data set share a row, which leaves room for the schema."""
    row = st.container(key="heading", horizontal=True, vertical_alignment="center")
    row.title("Data", anchor=False, width="content")
    datasets, problems = list_datasets()
    show_unreadable("data set", problems)
    wanted = selection.missing_dataset()
    if wanted:
        say_missing("data set", wanted)
    if not datasets:
        return
    by_id = {dataset.id: dataset for dataset in datasets}
    with row:
        choose_one(
            "Data set",
            {dataset.id: dataset.label for dataset in datasets},
            current.id if current else None,
            lambda one: selection.choose_dataset(by_id[one]),
            "dataset-picker",
            placeholder="Pick a stored one, or upload files below",
            label_visibility="collapsed",
        )
        if current:
            st.button("New", icon=":material/add:", on_click=selection.choose_dataset, args=(None,))
            delete_button("data set", current.id, current.label, current.delete, "Its runs stay.")


def templates() -> None:
    st.subheader("Not sure what the files should look like?")
    for column, (title, (path, about)) in zip(
        st.columns(len(TEMPLATES)), TEMPLATES.items(), strict=True
    ):
        with column.card(title, height="stretch"):
            st.caption(about)
            st.download_button(
                path.name,
                path.read_bytes(),
                path.name,
                on_click="ignore",
                icon=":material/download:",
            )


def download_card(download: Download) -> None:
    with st.card(download.title, height="stretch"):
        st.markdown(download.about)
        st.caption(f"**Terms.** {plain(download.terms)}")
        if st.button(f"Accept and download ({download.size / 1e6:.1f} MB)", key=download.title):
            bar = st.progress(0.0, "Downloading")

            def advance(share: float) -> None:
                bar.progress(share, "Downloading")

            with problems_shown():
                try:
                    selection.choose_dataset(download.fetch(advance))
                finally:
                    bar.empty()
                st.switch_page("pages/data.py")
