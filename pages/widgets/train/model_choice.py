"""The choice among the models that can answer what a data set asks."""

import streamlit as st

from core.errors import InputError
from core.models.registry import alternatives
from core.workspace.drafting.corrections import switch_model

from ..shared import notices, selection
from ..shared.controls import control
from ..shared.draft import Draft


def model_choice(draft: Draft) -> None:
    chosen = draft.whole["model"]
    models = alternatives(chosen)
    if len(models) == 1:
        return

    def switch(model: str) -> None:
        with notices.attempting():
            if draft.dataset.draft().get("model") not in models:
                what = "Another tab has changed what is predicted, so the model stays."
                raise InputError(
                    draft.dataset.title, what, "The choices are now shown as they are."
                )
            switch_model(draft.dataset, model)
            selection.choose_dataset(draft.dataset)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Model",
            list(models),
            format_func=lambda model: models[model].name,
            required=True,
            help="All are tested on the same split. Settings that both have go with you.",
            **control(f"model-{draft.dataset.id}", chosen, switch),
        )
        st.caption(models[chosen].about)
