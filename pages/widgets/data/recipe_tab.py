"""A data set's title, its files, and its recipe as text."""

import streamlit as st
import tomli_w

from core.data.networks.network import Network
from core.preparation import Prepared
from core.workspace.drafting.drafts import for_types

from ..shared.components import file_stem
from ..shared.draft import Draft
from . import files


def files_and_recipe(draft: Draft, prepared: Prepared | None) -> None:
    dataset = draft.dataset
    content = draft.whole
    st.text_input("Title", **draft.control("title", dataset.title))
    files.file_list(dataset)
    files.uploader(dataset)
    if prepared and isinstance(prepared.data, Network):
        content = for_types(content, prepared.data.nodes)
    recipe = tomli_w.dumps(content)
    with st.container(horizontal=True):
        saved_as = f"{file_stem('recipe')}.toml"
        st.download_button("Download the recipe", recipe, saved_as, on_click="ignore")
        files.guess_again_button(dataset)
    st.code(recipe, language="toml")
