import streamlit as st

from core.data.histories.histories import Histories
from core.data.networks.network import Network
from core.runs.load import prepared_from
from core.views.figures.networks import chain, surroundings
from core.views.sentences.questions import how_it_is_tested, question
from core.views.sentences.sentences import about_data
from pages.widgets.inspect.opened_run import explainer_of, problem_of, trained_run
from pages.widgets.shared.components import network
from pages.widgets.shared.text import lead, plain

LAST_ITEMS = 4

st.title("The question")
run = trained_run()
problem, summary = problem_of(run), prepared_from(run).summary()
lead(question(run.evaluation, summary))
st.markdown(plain(f"{about_data(run.model.data.name, summary)} {how_it_is_tested(run.evaluation)}"))
if isinstance(data := problem.data, Histories) and "why" in run.model.screens:
    user = explainer_of(run).telling_user
    st.subheader("One of the histories")
    items = [data.label(item, 60) for item in data.history(user)[-LAST_ITEMS:]]
    network(chain([*items, "What comes next?"]), "question", None)
elif isinstance(data, Network) and "why" in run.model.screens:
    kind, nodes = explainer_of(run).example
    st.subheader("A corner of the network")
    network(surroundings(data, kind, nodes), "question", None)
    st.caption(
        "Each dot is a thing in the data, and each line is a link. A colour is a type of thing."
    )
