import streamlit as st

from core.runs.archive import import_run
from core.runs.run import list_runs, usual_run, without_trials
from core.wording import counted
from pages.widgets.runs.run_comparison import comparison
from pages.widgets.runs.run_list import actions, count_finished, run_table
from pages.widgets.runs.studies import studies
from pages.widgets.runs.trash import trash
from pages.widgets.shared import selection
from pages.widgets.shared.deleting import say_missing, show_unreadable
from pages.widgets.shared.pickers import switch
from pages.widgets.shared.text import go_button, lead, problems_shown

st.title("Runs")
runs, problems = list_runs()
view = switch("View", ["All runs", "Compare", "Studies", "Trash"], "view")
if view == "Compare":
    comparison(runs)
elif view == "Studies":
    studies(runs)
elif view == "Trash":
    trash()
if view != "All runs":
    st.stop()

current = selection.current_run()
wanted = selection.chosen("run")
if current is None and not wanted:
    current = usual_run(runs)
if runs:
    finished = count_finished(runs)
    lead(f"{counted(len(runs), 'run')} on this computer, {finished:,} of them finished.")
    listed = without_trials(runs, current)
    trials = sum(bool(run.about.trial) for run in runs)
    also = f"Also list the {counted(trials, 'run')} that studies made"
    if len(listed) < len(runs) and st.toggle(also, key="with-trials"):
        listed = runs
    run_table(listed, current)
else:
    lead("No model has been trained yet. A sample takes one click.")
    go_button("Go to Home", "home")
if current:
    with problems_shown():
        actions(current)
elif wanted and all(problem.folder.name != wanted for problem in problems):
    say_missing("run", wanted)
show_unreadable("run", problems)

round_number = st.session_state.setdefault("import-round", 0)
about = "A file made by Export, on any computer. It is checked, and nothing in it is ever executed."
file = st.file_uploader("Import a run", type="zip", key=f"import-{round_number}", help=about)
if file:
    with problems_shown(), st.spinner("Checking the run"):
        selection.choose_run(import_run(file, file.name))
        st.session_state["import-round"] += 1
        st.rerun()
