"""The address of an earlier release. The question is now a slide of the automatic talk."""

import streamlit as st

from core.talk.talks import AUTOMATIC, Stop
from pages.widgets.shared import selection

QUESTION_SLIDE = 3

selection.choose("stop", str(Stop(AUTOMATIC, QUESTION_SLIDE)))
st.switch_page("pages/start.py")
