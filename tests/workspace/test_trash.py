import pytest

from core import InputError
from core.preparation import prepare
from core.runs.create import create_run
from core.runs.management import delete_run, rename_run
from core.runs.run import list_runs
from core.studies.study import list_studies, plan_study
from core.workspace.datasets import list_datasets
from core.workspace.trash import empty_trash, list_trash, trash_bytes
from tests.helpers import graph_recipe, stored


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_a_data_set_and_a_study_come_back_byte_for_byte(tmp_path):
    prepared = prepare(graph_recipe(tmp_path))
    run = create_run(prepared)
    dataset = stored({"e.csv": "x"})
    study = plan_study(prepared)
    before = [contents(thing.folder) for thing in (run, dataset, study)]
    labels = [study.label, dataset.label, run.full_label]
    delete_run(run), dataset.delete(), study.delete()
    assert (list_runs(), list_datasets(), list_studies()) == (([], []),) * 3
    assert [deleted.label for deleted in list_trash()] == labels
    for deleted in list_trash():
        assert deleted.restore() == deleted.restore() == deleted.id
    assert [contents(thing.folder) for thing in (run, dataset, study)] == before
    assert (list_trash(), trash_bytes()) == ([], 0)


def test_deleting_twice_deletes_once_and_a_deleted_thing_blames_no_disk(tmp_path):
    kept, run = (create_run(prepare(graph_recipe(tmp_path))) for _ in range(2))
    dataset = stored({"e.csv": "x"})
    assert (delete_run(run), dataset.delete()) == (delete_run(run), dataset.delete())
    assert [one.id for one in list_runs()[0]] == [kept.id]
    for action in (lambda: rename_run(run, "x"), run.stop, lambda: dataset.save({})):
        with pytest.raises(InputError, match="deleted") as raised:
            action()
        assert "Free" not in str(raised.value)
    assert len(list_trash()) == 2


def test_emptying_frees_what_it_said_and_no_file_that_is_still_needed(workspace):
    one = stored({"e.csv": "shared", "x.csv": "x" * 5000})
    other = stored({"copy.csv": "shared"})
    deleted = one.delete()
    size = trash_bytes()
    before = sum(map(len, contents(workspace).values()))
    empty_trash(list_trash())
    assert before - sum(map(len, contents(workspace).values())) == size > 5000
    assert list((workspace / "uploads").iterdir()) == [other.files["copy.csv"]]
    with pytest.raises(InputError, match="emptied"):
        deleted.restore()


def test_emptying_spares_what_was_deleted_after_the_trash_was_shown():
    stored({"a.csv": "a"}).delete()
    shown = list_trash()
    later = stored({"b.csv": "b"})
    later.delete()
    empty_trash(shown)
    (left,) = list_trash()
    left.restore()
    assert later.files["b.csv"].read_text() == "b"


def test_a_data_set_is_restored_beside_a_new_upload_of_its_files():
    old = stored({"e.csv": "x"})
    old.save({"title": "Old"})
    deleted = old.delete()
    stored({"e.csv": "x"}).save({"title": "New"})
    deleted.restore()
    assert sorted(dataset.title for dataset in list_datasets()[0]) == ["New", "Old"]
