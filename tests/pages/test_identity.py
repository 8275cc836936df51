"""A screen never passes one thing off as another."""

import io
import re

import pandas as pd
import pytest

from core.preparation import prepare
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.runs.create import create_run
from core.runs.management import delete_run
from core.runs.run import list_runs
from core.runs.train import claim_run, train_run
from core.studies.study import plan_study
from core.wording import distinct
from core.workspace.samples import SAMPLES
from tests.helpers import (
    cycles,
    events_csv,
    finished_run,
    graph_recipe,
    planted_recipe,
    sequence_recipe,
)
from tests.pages.screen import (
    choose,
    click,
    click_line,
    dataset_for,
    done,
    in_url,
    labelled,
    lead,
    lines_with,
    notice,
    pick,
    text_of,
)
from tests.pages.test_inside import SCREENS, stopped_at_once


def trained_on(dataset, with_source=True):
    recipe = dataset.recipe()
    source = dataset.source(recipe) if with_source else None
    run = create_run(prepare(recipe), dataset=dataset.id, source=source)
    with claim_run(run):
        train_run(run, "cpu")
    return run


def listed_items(app):
    said = (line["texts"][0]["text"] for line in lines_with(app, "Remove")[1])
    return re.findall(r"\d+\. (i\d+)", " ".join(said))


def test_labels_that_read_alike_are_numbered():
    labels = distinct({1: "a b", 2: "a  b", 3: "a b (2)", 4: "a b"})
    assert len({" ".join(label.split()) for label in labels.values()}) == 4
    assert labels[1] == "a b"


@pytest.mark.parametrize("with_source", [True, False])
def test_a_run_of_a_replaced_file_is_not_shown_as_finished_training(visit, tmp_path, with_source):
    dataset = dataset_for(sequence_recipe(tmp_path))
    trained_on(dataset, with_source)
    dataset.add([("notes.md", io.BytesIO(b"unused"))])
    done(labelled(visit("train").number_input, "Epochs").set_value(2))
    assert lead(visit("train")).startswith("Training has finished")
    dataset.add([("events.csv", io.BytesIO(events_csv(cycles(seed=1)).encode()))])
    app = visit("train")
    assert lead(app).startswith("The data has changed")
    assert not labelled(app.button, "Start").disabled
    assert "data has changed" in text_of(click(app, "See the earlier results").info)


def test_a_changed_choice_about_the_data_outdates_a_run_too(visit, tmp_path):
    trained_on(dataset_for(sequence_recipe(tmp_path)))
    done(labelled(visit("data").number_input, "Fewest events").set_value(6))
    assert lead(visit("train")).startswith("The data has changed")


def test_a_link_to_a_missing_run_shows_no_other(visit, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path))
    gone = trained_on(dataset)
    _ = trained_on(dataset)
    for screen in SCREENS:
        assert "is not here" in lead(visit(screen, run="nothing", data=dataset.id))
    for screen in ("train", "runs"):
        app = visit(screen, run="../runs", data=dataset.id)
        assert ("is not here" in text_of(app.warning), "has finished" in lead(app)) == (True, False)
        assert "Delete this run" not in [button.label for button in app.button]
    delete_run(gone)
    app = visit("results", run=gone.id)
    assert "is in the trash" in lead(app)
    assert gone.full_label in text_of(click(app, "Restore it").caption)


def test_a_link_to_a_missing_study_data_set_or_node_says_so(visit, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    plan_study(prepare(graph_recipe(tmp_path)))
    app = visit("runs", view="Studies", study="nothing")
    assert ("is not here" in text_of(app.warning), list(app.dataframe)) == (True, [])
    assert "is not here" in text_of(visit("runs", view="Compare", compared="nothing").warning)
    assert "is not here" in text_of(visit("data", data="nothing").warning)
    assert "has the id “nobody”" in text_of(visit("attention", run=run.id, node="nobody").warning)


def test_a_run_that_does_not_open_is_named_and_can_be_deleted(visit, tmp_path):
    damaged, sound = (finished_run(graph_recipe(tmp_path)) for _ in range(2))
    damaged.results_file.write_text('{"test": null}')
    assert "results.json" in text_of(visit("results", run=damaged.id).error)
    app = visit("runs")
    assert lead(app).startswith("1 run on this computer")
    assert not click(app, "Move this run").error
    sound.recipe_file.write_text("model = 'hae")
    dataset_for(graph_recipe(tmp_path))
    assert "recipe.toml" in text_of(visit("results", run=sound.id).error)
    app = visit("train", run=sound.id)
    assert "damaged" in text_of(app.error)
    assert not labelled(app.button, "Start").disabled
    assert "is in the trash" in notice(click(app, "Move this run"))


def test_the_playground_starts_from_the_whole_history(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path, [range(25), *cycles()], "max_length=5"))
    app = visit("playground", run=run.id, node="u0")
    assert "leaves out 15 earlier items. The model reads the last 5" in text_of(app.caption)
    adding = lines_with(app, "Add")[1]
    guess = lead(visit("attention", run=run.id, node="u0")).partition("first guess, ")[2][:5]
    assert (len(adding), f"expects {guess}" in lead(app)) == (30 - 25, True)
    left = [f"i{n}" for n in (14, *range(16, 25))]
    assert listed_items(click_line(app, "Remove")) == left
    drawn_for_the_whole_history = adding[0]["buttons"][0]["key"]
    assert listed_items(click_line(app, "Add", drawn_for_the_whole_history)) == left


def test_an_edited_history_stays_with_its_user_and_its_run(visit, tmp_path):
    one, other = (
        import_run(io.BytesIO(export_run(finished_run(sequence_recipe(tmp_path, data)))), "run.zip")
        for data in (cycles(), cycles(seed=1))
    )
    app = pick(click(visit("playground", run=one.id), "Start empty"), "Add an item", "i20")
    edits = in_url(app, "history")
    assert listed_items(visit("playground", run=one.id, history=edits)) == ["i20"]
    for run, user, own in ((one, "u7", cycles()[7]), (other, "u0", cycles(seed=1)[0])):
        shown = listed_items(visit("playground", run=run.id, node=user, history=edits))
        assert shown == [f"i{item}" for item in own[-10:]]
    assert len(listed_items(choose(app, "Run", other.id))) > 1
    assert len(listed_items(visit("playground", run=one.id, history="3-4"))) == 2


@pytest.mark.parametrize(("label", "wrong"), [("Epochs", 0), ("Dropout", 2.0), ("Train", 1.0)])
def test_start_waits_for_a_number_that_is_out_of_range(visit, tmp_path, label, wrong):
    dataset_for(graph_recipe(tmp_path))
    app = visit("train")
    right = labelled(app.number_input, label).value
    labelled(app.number_input, label).set_value(wrong)
    assert f"{label} must be" in text_of(click(app, "Start").error)
    assert (list_runs()[0], labelled(app.number_input, label).value) == ([], wrong)
    done(labelled(app.number_input, label).set_value(right))
    assert not labelled(app.button, "Start").disabled


def test_start_in_a_stale_tab_trains_nothing_that_was_not_shown(visit, tmp_path):
    dataset_for(graph_recipe(tmp_path))
    stale = visit("train")
    done(labelled(visit("train").number_input, "Epochs").set_value(7))
    assert "another tab" in text_of(click(stale, "Start").error)
    assert (list_runs()[0], labelled(stale.number_input, "Epochs").value) == ([], 7)


def test_a_folded_choice_that_belongs_to_no_preset_is_named(visit, tmp_path):
    dataset_for(sequence_recipe(tmp_path, None, "split=time", "cutoffs=[5, 10]", "seed=3"))
    app = click(visit("train"), "Use the preset's values")
    said = "Under Advanced settings, Split is time, not last; Cutoffs is 5 and 10, not 10."
    assert f"The values are those of the default preset. {said}" in text_of(app.caption)


def test_the_paper_preset_names_what_a_sample_overrides_and_can_drop_it(visit):
    SAMPLES[0].as_dataset()
    app = choose(visit("train"), "Preset", "paper")
    assert "Dim is 48, not 50" in text_of(app.warning)
    assert not click(app, "Use the preset's values").warning
    assert [labelled(app.number_input, name).value for name in ("Dim", "Epochs")] == [50, 200]
    assert labelled(click(app, "Undo").number_input, "Dim").value == 48


def test_an_untrained_run_gets_no_confident_sentence(visit, command, tmp_path):
    run = stopped_at_once(graph_recipe(tmp_path))
    assert all("learned nothing" in lead(visit(screen, run=run.id)) for screen in SCREENS)
    assert visit("runs").dataframe[0].value["test"].isna().all()
    assert "learned nothing" in command("explain", str(run.folder), "f1")[2]
    assert ("learned nothing" in report([run]), "What mattered" in report([run])) == (True, False)


def test_a_confusion_cell_offers_only_its_own_nodes(visit, tmp_path):
    run = finished_run(graph_recipe(tmp_path, "epochs=30"))
    tested = run.table("results", "predictions").query("part == 'test'")
    node = tested.query("label == prediction == 'comedy'")["id"].iloc[0]
    for cell, is_offered in (("0-0", True), ("0-1", False)):
        buttons = visit("results", run=run.id, cell=cell, node=node).button
        assert any(button.key == "why-cell" for button in buttons) == is_offered


def test_the_trash_shows_its_size_and_restores_and_empties(visit, tmp_path):
    kept, lost = (finished_run(graph_recipe(tmp_path)) for _ in range(2))
    delete_run(lost), delete_run(kept)
    app = visit("runs", view="Trash")
    assert lead(app).startswith("The trash holds 2 runs. Emptying it frees ")
    assert f"{kept.full_label}” is back" in notice(click(app, "Restore"))
    assert lead(click(app, "Delete for good")).startswith("The trash is empty")
    assert [run.id for run in list_runs()[0]] == [kept.id]


def test_train_gives_the_one_count_of_nodes_without_evidence_that_the_run_will_have(
    visit, tmp_path
):
    recipe = planted_recipe(tmp_path, "club", 0, 20, "structures=['PCP']", "epochs=1")
    people = pd.read_csv(tmp_path / "people.csv")
    people.loc[:9, ["club", "text"]] = ""  # they keep a street, which no structure uses
    people.to_csv(tmp_path / "people.csv", index=False)
    dataset = dataset_for(recipe)
    before = re.findall(r"(\d+) of the 450", text_of(visit("train").warning))
    after = re.findall(r"(\d+) of the 450", " ".join(trained_on(dataset).about.notes.warnings))
    assert before == after == ["30"]


def test_a_data_set_opens_on_its_own_run_and_not_on_a_studys(visit, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path))
    own = trained_on(dataset)
    create_run(prepare(dataset.recipe()), dataset=dataset.id, trial="key")
    assert own.full_label in text_of(visit("results").caption)
