import streamlit as st

from core.graphs.haegnn.explanations import GraphExplainer
from pages.widgets.inspect import history_attention, node_attention
from pages.widgets.inspect.opened_run import explainer_of, identity, trained_run

st.title("Attention")
run = trained_run()
explainer = explainer_of(run)
if isinstance(explainer, GraphExplainer):
    node_attention.show(explainer)
else:
    history_attention.show(explainer, identity(run))
