import streamlit as st

from core.models import HAEGNN, SASREC
from pages.widgets.inspect import worked_examples
from pages.widgets.inspect.opened_run import trained_run

VIEWS = {SASREC: worked_examples.of_a_history, HAEGNN: worked_examples.of_a_node}

st.title("How it works")
run = trained_run("how_it_works")
VIEWS[run.model](run)
