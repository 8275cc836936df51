import streamlit as st

from core.models.registry import HAEGNN, SASREC
from core.views.sentences.glossary import TERMS
from pages.widgets.inspect import history_attention, node_attention
from pages.widgets.inspect.opened_run import trained_run

VIEWS = {SASREC: history_attention.show, HAEGNN: node_attention.show}

st.title("Attention", help=TERMS["Attention"])
run = trained_run("attention")
VIEWS[run.model](run)
