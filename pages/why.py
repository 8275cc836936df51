import streamlit as st

from core.models import HAEGNN, SASREC
from pages.widgets.inspect import history_reasons, node_reasons
from pages.widgets.inspect.opened_run import trained_run

VIEWS = {SASREC: history_reasons.show, HAEGNN: node_reasons.show}

st.title("Why")
run = trained_run("why")
VIEWS[run.model](run)
