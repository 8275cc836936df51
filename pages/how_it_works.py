import streamlit as st

from core.models.registry import HAEGNN, PATHS, SASREC
from pages.widgets.inspect import worked_examples
from pages.widgets.inspect.opened_run import trained_run

VIEWS = {
    SASREC: worked_examples.of_a_history,
    HAEGNN: worked_examples.of_a_node,
    PATHS: worked_examples.of_a_source,
}

st.title("How it works")
run = trained_run("how_it_works")
VIEWS[run.model](run)
