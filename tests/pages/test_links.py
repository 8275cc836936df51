from core.recipes.recipe import check_recipe
from tests.helpers import finished_run, link_recipe
from tests.pages.screen import (
    choose,
    click,
    dataset_for,
    done,
    labelled,
    lead,
    pick,
    pick_id,
    text_of,
    unfold,
)


def test_missing_links_are_chosen_on_data_and_their_structures_are_built(tmp_path, visit):
    content = link_recipe(tmp_path).as_dict() | {"model": "haegnn", "settings": {"epochs": 7}}
    dataset = dataset_for(check_recipe(content).located(tmp_path))
    app = choose(visit("data"), "What do you want to predict?", "\tlinks")
    assert dataset.draft()["data"] == content["data"]
    assert "Which links should be predicted?" in text_of(visit("train").error)
    app = choose(app, "Which links are missing?", "treats")
    assert lead(app).endswith("missing links from drugs to illnesses.")

    app = click(click(visit("structures"), "gene"), "illness")
    assert "Alone it ranks them with an MRR" in text_of(app.markdown)
    click(app, "Add to the set")
    assert dataset.draft()["settings"] == {"relation": "treats", "structures": ["DGI"]}
    app = done(labelled(app.toggle, "Suggest").set_value(True))
    assert "add most to one another: **DGI" in text_of(app.markdown)
    assert lead(visit("train")).startswith("Ready to train Paths")

    choose(visit("data"), "What do you want to predict?", "")
    assert (dataset.draft()["model"], dataset.draft()["settings"]) == ("haegnn", {"epochs": 7})


def test_each_screen_serves_a_run_of_links(tmp_path, visit):
    run = finished_run(link_recipe(tmp_path, 'structures=["DGI", "DSDI", "D{G & SD}I"]'))
    for screen, said in {
        "train": "Training has finished",
        "results": "hidden among about 4",
        "why": "As a new link for",
        "how_it_works": "judges a link from the drug",
        "weights": "3 kinds of connection",
        "predict": "The likeliest new link of",
        "attention": "has no Attention screen",
        "runs": "1 run",
    }.items():
        app = unfold(visit(screen, run=run.id))
        assert (screen, said in lead(app), list(app.error)) == (screen, True, [])
    app = visit("why", run=run.id, node="drug7", other="illness9")
    assert "“drug7”" in lead(app)
    assert "“illness9”" in lead(app)
    said = text_of(unfold(app, "The likeliest new links").markdown)
    assert ("new links from “drug7”" in said, "new links to “illness9”" in said) == (True, True)


def test_links_within_one_type_are_described_as_ways_and_found_by_name(tmp_path, visit):
    pairs = [(n, (n + step) % 60) for n in range(60) for step in (1, 2, 3)]
    rows = "".join(f"p{one},p{other},Name {one}\n" for one, other in pairs)
    (tmp_path / "knows.csv").write_text(f"one,other,name\n{rows}")
    table = {
        "file": "knows.csv",
        "nodes": {"one": "user", "other": "user"},
        "name": "name",
    }
    content = {"model": "paths", "data": {"tables": [table]}, "settings": {"structures": ["UUU"]}}
    run = finished_run(check_recipe(content).located(tmp_path))
    assert "lead from a user to another, through a user" in lead(visit("why", run=run.id))
    app = pick(visit("predict", run=run.id), "Find", "source Name 7")
    assert set(app.dataframe[0].value["source"]) == {"p7"}
    target = app.dataframe[0].value["target"].iloc[0]
    found = pick(app, "Find", f"target · {target}").dataframe[0].value
    assert (set(found["target"]), "p7" in set(found["source"])) == ({target}, True)
    assert len(pick_id(app, "Find", None).dataframe[0].value) == 50


def test_results_and_weights_name_the_same_best_structure(tmp_path, visit):
    run = finished_run(link_recipe(tmp_path, 'structures=["DSDI", "D{G & SD}I", "DGI"]'))
    assert "The best single structure is DGI." in text_of(
        unfold(visit("results", run=run.id)).markdown
    )
    assert lead(visit("weights", run=run.id)).endswith("through a gene (DGI).")
