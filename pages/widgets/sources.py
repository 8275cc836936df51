"""Where data comes from: uploads, stored data sets, templates and downloads."""

import streamlit as st

from core.runs.datasets import Dataset, list_datasets, store_dataset
from core.runs.downloads import Download
from core.runs.samples import TEMPLATES

from . import selection
from .text import plain, problems_shown, show_problem

FORMATS = (
    "CSV and other delimited text, Excel, Parquet, JSON Lines, GraphML, RecBole files, NumPy "
    "arrays, or a zip of these. A recipe (.toml) among them is used. Nothing leaves this computer."
)


def stored_datasets(current: Dataset | None) -> None:
    datasets, problems = list_datasets()
    for problem in problems:
        show_problem(problem)
    if not datasets:
        return
    by_id = {dataset.id: dataset for dataset in datasets}
    st.session_state["dataset-picker"] = current.id if current else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Data set",
            list(by_id),
            format_func=lambda one: by_id[one].title,
            key="dataset-picker",
            on_change=lambda: selection.choose_dataset(
                by_id.get(st.session_state["dataset-picker"])
            ),
            placeholder="Pick a stored one, or upload files below",
        )
        if current:
            st.button("New", icon=":material/add:", on_click=selection.choose_dataset, args=(None,))
            with st.popover("Delete", icon=":material/delete:"):
                st.markdown("Its files and choices are removed for good. Runs stay.")
                if st.button("Delete this data set", type="primary"):
                    current.delete()
                    selection.choose_dataset(None)
                    st.rerun()


def uploader(into: Dataset | None) -> None:
    """Store dropped files at once, as a new data set or in an existing one."""
    round_number = st.session_state.setdefault("upload-round", 0)
    as_folder = st.toggle("Choose a whole folder")
    files = st.file_uploader(
        "Add or replace files" if into else "Drop all your files here, together",
        accept_multiple_files="directory" if as_folder else True,
        key=f"upload-{round_number}",
        help=FORMATS,
    )
    if not files:
        return
    with problems_shown(), st.spinner("Saving the files"):
        uploads = [(file.name, file) for file in files]
        if into:
            into.add(uploads)
        else:
            selection.choose_dataset(store_dataset(uploads))
        st.session_state["upload-round"] += 1
        st.rerun()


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
