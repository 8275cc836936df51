"""The first runs, which did not record how their data was read, take new names too."""

import zipfile
from pathlib import Path

from core.runs.load import ResultTables
from core.runs.names.following import follow_names
from core.runs.run import Run, list_runs
from core.workspace.datasets import find_dataset
from core.workspace.drafting.drafts import prepare_draft


def test_a_stored_run_follows_its_data_set(workspace):
    zipfile.ZipFile(Path(__file__).parent / "workspace-1.zip").extractall(workspace)
    run = next(run for run in list_runs()[0] if run.about.dataset)
    dataset = find_dataset(run.about.dataset)
    scores = run.results["test"]
    draft = dataset.draft()
    draft["data"]["class_names"] = {"drama": "Tears"}
    draft["data"]["tables"][0]["name"] = ["title", "studio"]
    dataset.save(draft)
    recipe = dataset.recipe()
    assert follow_names(run, dataset, recipe, prepare_draft(recipe))["drama"] == "Tears"
    run = Run(run.folder)
    assert run.results["test"] == scores
    assert not dataset.has_changed_since(run.about.source)
    for table in (run.predict(), ResultTables(run)["predictions"]):
        assert "Tears" in set(table["prediction"])
        assert table["name"].str.fullmatch(r"Film \d+ s\d").all()
