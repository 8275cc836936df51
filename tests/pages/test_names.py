from core.runs.run import list_runs
from tests.helpers import finished_run, graph_recipe
from tests.pages.screen import dataset_for, done, labelled, lead, open_tab, text_of


def test_a_class_is_renamed_on_a_finished_run_but_two_are_not_merged(visit, folder):
    dataset = dataset_for(graph_recipe(folder))
    run = finished_run(dataset.recipe())
    ties = {"dataset": dataset.id, "source": dataset.source(dataset.recipe())}
    run.describe(run.about.model_copy(update=ties))
    assert "horror" in lead(visit("why", node="f0"))

    form = open_tab(visit("data"), "Types and classes")
    open_tab(done(labelled(form.text_input, "horror").set_value("Fright")), "Types and classes")
    app = visit("why", node="f0")
    assert "Fright" in lead(app)
    assert "has changed" not in text_of(app.info)

    done(labelled(form.text_input, "drama").set_value("Fright"))
    assert "are one class" in text_of(open_tab(form, "Types and classes").info)
    assert "has changed" in text_of(visit("why").info)
    assert len(list_runs()[0]) == 1
