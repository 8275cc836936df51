"""Saying which device a run would take. Only torch can tell, and it is slow to load."""

import streamlit as st

from core.learning.devices import device_advice, device_name, pick_device

from ..shared.preloading import is_preloading
from ..shared.text import plain


def show_device(asked: str) -> None:
    """Raises if the device that was asked for by name cannot be used."""
    if asked == "auto" and is_preloading():
        st.session_state["device-is-first-look"] = True
        _until_torch_is_loaded()
        return
    device = pick_device(asked)
    st.caption(plain(f"Trains on: {device_name(device)}"))
    advice = device_advice(device)
    if advice:
        st.info(advice)


@st.fragment(run_every=1)
def _until_torch_is_loaded() -> None:
    st.caption("PathLens is still looking for a GPU. You need not wait for that.")
    # Not while the whole page is drawn, or a click on Start would be lost.
    if st.session_state.pop("device-is-first-look", False):
        return
    if not is_preloading():
        st.rerun()
