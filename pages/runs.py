import streamlit as st

from core.runs.archive import import_run
from core.runs.run import list_runs
from core.wording import counted
from pages.widgets import selection
from pages.widgets.pickers import switch
from pages.widgets.run_comparison import comparison
from pages.widgets.run_list import actions, run_table
from pages.widgets.studies import studies
from pages.widgets.text import go_button, lead, problems_shown, show_problem

st.title("Runs")
runs, problems = list_runs()
finished = [run for run in runs if run.state == "finished"]
view = switch("View", ["All runs", "Compare", "Studies"], "view")
if view == "Compare":
    comparison(
        [run for run in runs if run.state in ("finished", "stopped") and run.results_file.exists()]
    )
    st.stop()
if view == "Studies":
    studies(runs)
    st.stop()

if runs:
    lead(f"{counted(len(runs), 'run')} on this computer, {len(finished):,} of them finished.")
    run_table(runs)
    with problems_shown():
        actions(selection.current_run() or runs[0])
else:
    lead("No model has been trained yet. A sample takes one click.")
    go_button("Go to Home", "home")
for problem in problems:
    show_problem(problem)

round_number = st.session_state.setdefault("import-round", 0)
about = "A file made by Export, on any computer. It is checked, and nothing in it is ever executed."
if file := st.file_uploader("Import a run", type="zip", key=f"import-{round_number}", help=about):
    with problems_shown(), st.spinner("Checking the run"):
        selection.choose_run(import_run(file, file.name))
        st.session_state["import-round"] += 1
        st.rerun()
