from core.runs.management import rename_run
from core.runs.run import find_run, list_runs, open_run
from tests.helpers import finished_run, graph_recipe


def test_a_listed_run_is_read_once_and_again_after_any_change(tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    (listed,), _ = list_runs()
    assert find_run(run.id) is listed
    assert listed.evaluation is listed.evaluation

    rename_run(open_run(run.folder), "Renamed elsewhere")
    assert "Renamed elsewhere" in find_run(run.id).full_label
    for path in (run.about_file, run.recipe_file, run.results_file):
        content = path.read_bytes()
        path.write_bytes(content[:40])
        runs, (problem,) = list_runs()
        assert (runs, problem.folder) == ([], run.folder)
        path.write_bytes(content)
        assert [one.id for one in list_runs()[0]] == [run.id]


def test_an_id_is_never_a_path(tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    assert [find_run(one) for one in (f"../runs/{run.id}", str(run.folder), "", ".")] == [None] * 4
