import shutil
from io import BytesIO

import pandas as pd
import pytest

from core.recipes.recipe import put
from core.runs.archive import export_run, import_run
from core.runs.identity import data_digest
from core.runs.load import ResultTables, explainer, prepared_from
from core.runs.longer import create_longer
from core.runs.names.following import follow_names
from core.runs.run import Run
from core.runs.train import claim_run, train_run
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.studies.comparison import measured_against
from core.workspace.drafting.drafts import prepare_draft
from core.workspace.pins import Pin, add_pin, list_pins
from tests.helpers import files_in, finished_run, graph_recipe, link_recipe, sequence_recipe
from tests.pages.screen import dataset_for

CLASSES = "data", "class_names"
NAME = "data", "tables", 0, "name"


def trained_on(dataset):
    recipe = dataset.recipe()
    run = finished_run(recipe)
    ties = {"dataset": dataset.id, "source": dataset.source(recipe)}
    run.describe(run.about.model_copy(update=ties))
    return run


def changed(dataset, run, changes):
    """The run, after its data set has changed."""
    draft = dataset.draft()
    for path, value in changes.items():
        put(draft, path, value)
    dataset.save(draft)
    recipe = dataset.recipe()
    follow_names(run, dataset, recipe, prepare_draft(recipe))
    return Run(run.folder)


def all_text(tables):
    return " ".join(table.to_csv() for table in tables.values())


@pytest.fixture
def films(folder):
    return dataset_for(graph_recipe(folder))


def test_new_names_reach_all_that_a_run_says_and_nothing_that_was_trained_changes(films):
    run = trained_on(films)
    before = files_in(run.folder)
    digest = data_digest(run)
    earlier = run.predict()
    add_pin(Pin(screen="why", view={"run": run.id, "node": "f1", "label": "comedy"}))
    run = changed(films, run, {CLASSES: {"comedy": "Wit"}, NAME: ["studio", "id"]})

    assert not films.has_changed_since(run.about.source)
    after = files_in(run.folder)
    assert [path.name for path in before if after[path] != before[path]] == ["run.json"]
    assert data_digest(run) == digest
    answers = run.predict()
    assert answers["prediction"].equals(earlier["prediction"].replace("comedy", "Wit"))
    assert answers["confidence"].equals(earlier["confidence"])
    assert [pin.view["label"] for pin in list_pins()] == ["Wit"]

    imported = import_run(BytesIO(export_run(run)), "run.zip")
    shutil.rmtree(films.folder)
    for one in (run, imported):
        opened = OpenedRun(one)
        said = [all_text(opened.tables), one.predict().to_csv(), str(one.results["notes"])]
        said += [view_of(opened, "question", {}).headline, str(prepared_from(one).summary())]
        for text in said:
            assert "Wit" in text
            assert "comedy" not in text
            assert "Film 1" not in text
    assert answers["name"].str.fullmatch(r"s\d f\d+").all()


def test_names_can_be_swapped_and_taken_back(films):
    run = trained_on(films)
    labels = ResultTables(run)["predictions"]["label"]
    swap = {"comedy": "drama", "drama": "comedy"}
    run = changed(films, run, {CLASSES: swap})
    assert ResultTables(run)["predictions"]["label"].equals(labels.replace(swap))
    run = changed(films, run, {CLASSES: None})
    assert ResultTables(run)["predictions"]["label"].equals(labels)
    assert not films.has_changed_since(run.about.source)


@pytest.mark.parametrize(
    "changes",
    [
        {CLASSES: {"comedy": "light", "drama": "light"}},
        {CLASSES: {"comedy": "drama"}},
        {CLASSES: {"comedy": "Wit"}, ("data", "tables", 0, "features"): ["mood"]},
    ],
)
def test_more_than_a_renaming_leaves_the_run_as_it_was_and_outdated(films, changes):
    run = trained_on(films)
    before = files_in(run.folder)
    run = changed(films, run, changes)
    assert films.has_changed_since(run.about.source)
    assert files_in(run.folder) == before


def test_a_renamed_run_is_compared_case_by_case_with_one_trained_under_the_new_names(films):
    first = changed(films, trained_on(films), {CLASSES: {"comedy": "wit"}})
    other = trained_on(films)
    assert first.evaluation.test_set != other.evaluation.test_set
    lead = other.evaluation.test["macro_f1"] - first.evaluation.test["macro_f1"]
    assert measured_against(first, other)["difference"] == pytest.approx(lead)
    tallies = [ResultTables(run)["tally"] for run in (first, other)]
    assert list(tallies[0]["case"]) == list(tallies[1]["case"])


def test_a_renamed_run_can_go_on_for_longer(folder):
    films = dataset_for(graph_recipe(folder, "epochs=1", 'classes=["fun", "drama"]'))
    films.save(films.draft() | {"data": films.draft()["data"] | {"class_names": {"comedy": "fun"}}})
    run = changed(films, trained_on(films), {CLASSES: {"comedy": "drama!"}})
    assert sorted(prepared_from(run).recipe.settings.classes) == ["comedy", "drama"]
    longer = create_longer(run, 2)
    with claim_run(longer):
        train_run(longer, "cpu")
    assert set(ResultTables(longer)["classes"]["class"]) == {"drama", "drama!"}


def test_each_of_several_labels_is_renamed(folder):
    recipe = graph_recipe(folder)
    table = pd.read_csv("films.csv")
    table.loc[::3, "genre"] += ";a + b"
    table.to_csv("films.csv", index=False)
    recipe.data.tables[0].separators = {"genre": ";"}
    films = dataset_for(recipe)
    run = changed(films, trained_on(films), {CLASSES: {"a + b": "old", "drama": "b"}})
    assert {"old + b", "b", "old + comedy"} <= set(ResultTables(run)["predictions"]["label"])


def test_groups_are_called_after_the_new_names(folder):
    films = dataset_for(graph_recipe(folder, labelled=False))
    run = trained_on(films)
    sizes = ResultTables(run)["groups"]["nodes"]
    assert "s0 (studio)" in all_text(ResultTables(run))
    run = changed(films, run, {("data", "tables", 0, "names"): {"studio": "title"}})
    tables = ResultTables(run)
    assert "s0 (studio)" not in all_text(tables)
    assert tables["groups"]["nodes"].equals(sizes)
    assert set(explainer(run).answers()["prediction"]) == set(tables["groups"]["group"])


def test_the_ends_of_tested_links_are_renamed(folder):
    drugs = dataset_for(link_recipe(folder))
    run = changed(drugs, trained_on(drugs), {("data", "tables", 1, "name"): ["drug", "gene"]})
    assert ResultTables(run)["tested"]["source_name"].str.fullmatch(r"drug\d+ gene\d+").all()


def test_items_are_renamed_also_if_their_name_was_guessed(folder):
    recipe = sequence_recipe(folder)
    rows = [f"i{n},Thing {n},Maker {n % 3}" for n in range(30)]
    (folder / "items.csv").write_text("\n".join(["item,title,maker", *rows]))
    recipe.data.items = "items.csv"
    shop = dataset_for(recipe)
    run = trained_on(shop)
    assert run.recipe.data.name == "title"
    run = changed(shop, run, {("data", "name"): ["maker", "title"]})
    assert not shop.has_changed_since(run.about.source)
    for table in (run.predict(), ResultTables(run)["predictions"]):
        assert table["name"].str.fullmatch(r"Maker \d Thing \d+").all()
