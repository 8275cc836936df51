"""A data set owns its later files, so that every screen and every next run has the same data."""

import pandas as pd
import pytest

import core
from core.jobs.queue import start
from core.preparation import prepare
from core.runs.load import stored_problem
from core.runs.run import find_run, list_runs
from core.workspace.datasets import list_datasets
from core.workspace.drafting.corrections import switch_model
from core.workspace.trash import list_trash
from tests.helpers import answer, finished_run, graph_recipe, sequence_recipe, stored, write
from tests.pages.screen import (
    click,
    dataset_for,
    in_url,
    labelled,
    lead,
    notice,
    open_tab,
    text_of,
    unfold,
    upload,
)
from tests.studies.carrying import without_workers

HEADER = "user,item,time\n"
JANUARY = HEADER + "".join(
    f"u{user},i{(user + day) % 9},2024-01-{day}\n" for user in range(12) for day in range(20, 29)
)


@pytest.fixture(autouse=True)
def training_at_once():
    with without_workers():
        yield


def started(dataset):
    recipe = dataset.recipe()
    return start(prepare(recipe), dataset=dataset.id, source=dataset.source(recipe))


def shop(**data):
    dataset = stored({"week.csv": JANUARY})
    settings = {"dim": 8, "epochs": 1, "blend": False}
    dataset.save({"model": "sasrec", "data": {"events": "week.csv"} | data, "settings": settings})
    return dataset


def updated(visit, run, files):
    click(upload(visit("predict", run=run.id), files), "Update the run")
    return list_runs()[0][0]


def events_of(dataset):
    return len(prepare(dataset.recipe()).data.events)


def test_after_updates_the_data_and_the_next_run_have_every_week(visit):
    dataset = shop()
    first = started(dataset)
    second = updated(visit, first, {"week.csv": HEADER + "u0,i1,2024-01-29\nnew,i1,2024-01-29\n"})
    third = updated(visit, second, {"week.csv": HEADER + "new,i1,01/29/2024\nu1,i5,02/01/2024\n"})
    assert list(dataset.files) == ["week.csv", "later-1/week.csv", "later-2/week.csv"]
    assert "111 events" in lead(visit("data", run=third.id))
    assert not visit("results", run=third.id).info
    assert "has changed" in text_of(visit("results", run=second.id).info)
    click(visit("train", run=third.id), "Start")
    fourth = list_runs()[0][0]
    assert fourth.id != third.id
    pd.testing.assert_frame_equal(*(stored_problem(run).data.events for run in (third, fourth)))


def test_a_networks_update_by_command_joins_its_data_set_and_its_split(command, folder):
    for part, films in (
        ("train", range(50)),
        ("validation", range(50, 99)),
        ("test", range(99, 150)),
    ):
        write({f"{part}.txt": "".join(f"f{n}\n" for n in films)})
    split = "split={train='train.txt', validation='validation.txt', test='test.txt'}"
    dataset = dataset_for(graph_recipe(folder, split))
    write({"june/films.csv": "id,genre,studio,weekday\nfresh,drama,s2,1\n", "june/x.csv": "a\n1\n"})
    run = core.open_run(answer(command, "update", str(started(dataset).folder), "june")["run"])
    assert dataset.draft()["data"]["later"] == [{"files": ["later-1/films.csv"]}]
    assert not dataset.has_changed_since(run.about.source)
    for one in (run, started(dataset)):
        assert stored_problem(one).split["train"].tolist() == [*range(50), 150]


def test_a_run_that_lacks_a_change_to_its_data_set_says_so_also_after_its_update(visit):
    dataset = shop()
    run = started(dataset)
    shop(min_count=2)
    run = updated(visit, run, {"next.csv": HEADER + "u0,i1,2024-01-29\n"})
    assert (events_of(dataset), "has changed" in text_of(visit("results", run=run.id).info)) == (
        109,
        True,
    )


def test_a_question_about_a_later_file_is_answered_once_for_the_run_and_the_data_set(
    visit, command
):
    dataset = shop()
    run = started(dataset)
    files = {"may.csv": HEADER + "u0,i1,05/06/2024\n"}
    app = upload(visit("predict", run=run.id), files)
    assert "could have the day or the month first" in text_of(app.error)
    app = click(app, "The month comes first")
    shown = unfold(app, "The same as a command").code[0].value
    assert "may.csv --option read.day_first=false" in shown
    click(visit("predict", run=run.id, files=in_url(app, "files")), "Update the run")
    assert (
        prepare(dataset.recipe()).data.events["time"].max()
        == pd.Timestamp("2024-05-06").timestamp()
    )
    words = "predict", str(run.folder), *write(files), "--out", "next.csv"
    assert "read.day_first" in command(*words)[2]
    assert "2024-06-05" in " ".join(
        answer(command, *words, "--option", "read.day_first=true")["notes"]
    )
    assert run.predict("may.csv", options={"read.day_first": True}).attrs["new_events"] == 1
    assert "Did you mean 'weights'?" in command(*words, "--option", "weight=add")[2]


@pytest.mark.parametrize(("choice", "events"), [("Use both", 3), ("Replace the earlier", 2)])
def test_a_second_later_file_of_one_name_gets_a_question(visit, choice, events):
    app = upload(visit("predict", run=started(shop()).id), {"w.csv": HEADER + "a,i1,2024-01-29\n"})
    app = upload(app, {"w.csv": HEADER + "b,i1,2024-01-30\nb,i2,2024-01-31\n"})
    assert ("add to it, or replace it?" in text_of(app.warning), len(app.dataframe)) == (True, 0)
    assert f"bring {events} new events" in text_of(click(app, choice).info)


NEWER = "user;item;time\nu0;i1;28.01.2024\nu0;i2;29.01.2024\nu0;i3;30.01.2024\n"


@pytest.mark.parametrize(("choice", "events"), [("too", 97), ("Replace", 2)])
def test_a_newer_export_adds_to_a_table_or_replaces_it_and_the_rules_stay(visit, choice, events):
    dataset = shop(where=[["item", "!=", "i3"]], read={"delimiter": ","})
    app = upload(open_tab(visit("data"), "Files and recipe"), {"export.csv": NEWER})
    assert "Does it add to that data, or replace “week.csv”?" in text_of(app.warning)
    app = click(app, choice)
    assert (events_of(dataset), "not used" in text_of(app.warning)) == (events, False)
    assert ("week.csv" in dataset.files) == (choice == "too")
    click(app, "Undo")
    assert events_of(dataset) == 96


def test_a_replaced_table_loses_its_later_files_too(visit):
    dataset = shop()
    app = open_tab(visit("data"), "Files and recipe")
    app = click(upload(app, {"next.csv": HEADER + "u0,i1,2024-02-01\n"}), "too")
    click(upload(app, {"export.csv": NEWER}), "Replace “week")
    assert (list(dataset.files), events_of(dataset)) == (["export.csv"], 3)


def test_a_file_that_replaced_its_namesake_can_be_kept_beside_it(visit):
    dataset = shop()
    app = upload(open_tab(visit("data"), "Files and recipe"), {"week.csv": NEWER})
    assert events_of(dataset) == 3
    assert "adds to it" in notice(click(app, "Keep both"))
    assert events_of(dataset) == 110


def test_removing_a_later_file_keeps_the_rest(visit):
    dataset = shop()
    app = click(upload(open_tab(visit("data"), "Files and recipe"), {"a.csv": NEWER}), "too")
    next(one for one in app.button if "-a.csv-" in (one.key or "")).click().run()
    assert dataset.draft()["data"] == {"events": "week.csv"}


@pytest.mark.parametrize("has_its_id", [False, True])
def test_a_restored_data_set_keeps_its_runs_beside_a_new_upload(visit, has_its_id):
    dataset = shop(min_count=2)
    run = started(dataset)
    dataset.delete()
    again = shop()
    assert again.id != dataset.id
    if has_its_id:  # as an earlier release left it
        again.folder.rename(dataset.folder)
    click(visit("runs", view="Trash"), "Restore")
    owner = next(one for one in list_datasets()[0] if one.id == find_run(run.id).about.dataset)
    assert (owner.draft()["data"].get("min_count"), list_trash()) == (2, [])


@pytest.mark.parametrize("screen", ["results", "predict"])
def test_no_screen_denies_a_finished_run(visit, tmp_path, screen):
    run = finished_run(sequence_recipe(tmp_path))
    assert in_url(visit(screen), "run") == run.id
    dataset = dataset_for(graph_recipe(tmp_path))
    app = visit(screen)
    assert lead(app) == "No model has been trained on “films” yet."
    assert labelled(app.button, "latest run").click().run().query_params["run"] in (
        run.id,
        [run.id],
    )
    own = started(dataset)
    switch_model(dataset, "paths")
    assert in_url(visit(screen, data=dataset.id), "run") == own.id


def test_ids_in_another_case_can_be_kept_apart_for_the_run_and_the_data_set(visit):
    dataset = shop()
    run = started(dataset)
    app = upload(visit("predict", run=run.id), {"next.csv": HEADER + "U0,i1,2024-01-29\n"})
    assert "'U0' for 'u0'" in text_of(app.info)
    assert "of them new" not in text_of(app.info)
    app = click(app, "Keep them apart")
    assert "1 of them new" in text_of(app.info)
    click(visit("predict", run=run.id, files=in_url(app, "files")), "Update the run")
    assert len(prepare(dataset.recipe()).data.users) == 13


def test_the_upload_box_closes_and_leaves_the_files_and_their_question_in_view(visit, tmp_path):
    app = visit("predict", run=finished_run(sequence_recipe(tmp_path)).id)
    for item in ("i3", "i4"):
        app = upload(app, {"week.csv": f"{HEADER}u1,{item},99\n"})
    box = labelled(app.expander, "Add more events")
    assert (box.proto.expanded, list(box.button), list(box.warning)) == (False, [], [])
    assert "Does the new one add to it" in text_of(app.warning)
    assert "2 new events" in text_of(click(app, "Use both").info)
