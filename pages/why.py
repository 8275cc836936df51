import streamlit as st

from core.models.registry import HAEGNN, PATHS, SASREC
from pages.widgets.inspect import history_reasons, link_views, node_reasons
from pages.widgets.inspect.opened_run import trained_run

VIEWS = {SASREC: history_reasons.show, HAEGNN: node_reasons.show, PATHS: link_views.why}

st.title("Why")
run = trained_run("why")
VIEWS[run.model](run)
