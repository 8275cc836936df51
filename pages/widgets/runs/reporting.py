"""The button for a report."""

import streamlit as st

from core.runs.run import Run
from core.studies.study import Study

from ..shared.components import download


def report_button(subject: Study | list[Run]) -> None:
    def make() -> str:
        from core.report.reports import report  # loads torch, which the screen need not wait for

        return report(subject)

    with st.popover("Report", icon=":material/description:"):
        st.markdown(
            "One file that opens offline, prints, and can be mailed. **It shows names from your "
            "data**, and the names of your files and columns."
        )
        download("Download the report", make, "report.html", type="primary")
