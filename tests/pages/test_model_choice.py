from core.runs.run import list_runs
from core.workspace.drafting.corrections import switch_model
from tests.helpers import link_recipe, sequence_recipe
from tests.pages.screen import click, dataset_for, done, labelled, lead, notice


def test_another_model_is_trained_with_the_settings_that_it_has(tmp_path, visit, no_workers):
    dataset_for(sequence_recipe(tmp_path, None, "heads=2", "epochs=1", "blend=false"))
    app = visit("train")
    assert labelled(app.button_group, "Model").options == ["SASRec", "GRU4Rec", "FPMC"]
    app = done(labelled(app.button_group, "Model").set_value("fpmc"))
    assert lead(app).startswith("Ready to train FPMC")
    click(app, "Start")
    (run,), _ = list_runs()
    assert (run.model.key, run.recipe.settings.dim, run.state) == ("fpmc", 16, "finished")


def test_a_stale_tab_does_not_change_what_is_predicted(tmp_path, visit):
    dataset = dataset_for(sequence_recipe(tmp_path))
    app = visit("train")
    switch_model(dataset, "haegnn")
    app = done(labelled(app.button_group, "Model").set_value("fpmc"))
    assert "Another tab" in notice(app)
    assert dataset.draft()["model"] == "haegnn"


def test_a_task_with_one_model_has_no_choice(tmp_path, visit):
    dataset_for(link_recipe(tmp_path, 'structures=["DGI"]'))
    assert "Model" not in [group.label for group in visit("train").button_group]
