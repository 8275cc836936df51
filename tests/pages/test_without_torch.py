"""What is stored can be shown before the slow libraries have been imported."""

import subprocess
import sys

from tests.helpers import ROOT, finished_run, graph_recipe, link_recipe, sequence_recipe

VISITS = """
import sys
from pathlib import Path

from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from core.jobs import projections

PagesManager.is_pages_directory_enabled = False
projections.prepare_map = lambda _: None
app = AppTest.from_file(Path("app.py").absolute(), default_timeout=120).run()
for visit in sys.argv[1:]:
    screen, run = visit.split()
    app.query_params = {"run": run}
    app.switch_page(f"pages/{screen}.py").run()
    for fold in app.expander:
        app.session_state[f"fold-{fold.label}"] = True
    if screen == "results":
        app.run()
    assert app.container(key="lead").markdown, visit
    assert not [one.value for one in [*app.exception, *app.error]], visit
    assert not {"torch", "sklearn"} & set(sys.modules), visit
"""


def test_stored_results_need_neither_torch_nor_scikit_learn(tmp_path):
    screens = {
        sequence_recipe: ["results", "embeddings", "runs"],
        graph_recipe: ["results", "weights", "embeddings"],
        link_recipe: ["results", "weights", "why", "how_it_works", "predict"],
    }
    visits = []
    for recipe, names in screens.items():
        run = finished_run(recipe(tmp_path))
        visits += [f"{name} {run.id}" for name in names]
    command = [sys.executable, "-c", VISITS, *visits]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr[-3000:]
