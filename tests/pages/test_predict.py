import json
import re

import pytest

from core.runs.run import list_runs
from tests.helpers import finished_run, graph_recipe, sequence_recipe
from tests.logs import random_log
from tests.pages.screen import (
    choose,
    click,
    done,
    in_url,
    labelled,
    lead,
    pick,
    text_of,
    unfold,
    upload,
)
from tests.studies.carrying import without_workers

WEEK = {"week.csv": "user,item,time\nnew,i4,1\nnew,i5,2\nnew,tea,3\nu0,i9,99\n"}


def test_dropped_events_get_answers_that_a_link_and_why_share(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path))
    app = visit("predict", run=run.id)
    assert "Lists are shown for 5 of 120 users" in text_of(app.caption)
    app = choose(upload(app, WEEK), "Items for each user", "3")
    assert "The files bring 4 new events of 2 users" in text_of(app.info)
    assert "'tea'" in text_of(app.markdown)
    assert app.dataframe[0].value[["user", "item"]].iloc[0].tolist() == ["new", "i6"]
    command = unfold(app, "The same as a command").code[0].value
    assert command.endswith("week.csv --count 3 --out answers.csv")
    why = visit("why", run=run.id, files=in_url(app, "files"), node="new", asked="i20")
    assert lead(why).startswith("As the next item, “i20” scores")
    assert labelled(why.selectbox, "Recommendation").options[0] == "i6"
    attention = visit("attention", run=run.id, files=in_url(app, "files"), node="new")
    assert re.search("looks most at “i[45]”", lead(attention))
    other = visit("embeddings", run=run.id, files=in_url(app, "files"))
    assert "without the files on Predict" in text_of(other.caption)
    assert "The files bring" not in text_of(click(app, "Remove").info)


def test_with_dates_the_lists_open_on_the_users_who_came_last(visit, tmp_path):
    recipe = sequence_recipe(tmp_path)
    random_log(users=80).to_csv(tmp_path / "events.csv", index=False)
    run = finished_run(recipe)
    shown = visit("predict", run=run.id).dataframe[0].value["user"].unique().tolist()
    assert shown == ["u79", "u78", "u77", "u76", "u75"]
    assert "“u3”" in lead(visit("predict", run=run.id, node="u3"))


def test_a_chance_is_shown_in_percent_with_one_decimal(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path))
    table = visit("predict", run=run.id).dataframe[0]
    assert table.value["chance"].iloc[0] == pytest.approx(
        100 * run.predict()["chance"].iloc[0], 1e-4
    )
    assert json.loads(table.proto.columns)["chance"]["type_config"]["format"] == "%.1f%%"


def test_a_user_of_later_files_does_not_follow_into_another_run(visit, tmp_path):
    first, second = (finished_run(sequence_recipe(tmp_path, None, f"seed={n}")) for n in (0, 1))
    files = in_url(upload(visit("predict", run=first.id), WEEK), "files")
    app = choose(visit("why", run=first.id, files=files, node="new"), "Run", second.id)
    assert "Nothing here has the id" not in text_of([*app.warning, *app.info])


def test_answers_are_found_by_user_item_class_or_node(visit, tmp_path):
    app = visit("predict", run=finished_run(sequence_recipe(tmp_path)).id)
    assert set(pick(app, "Find", "U7").dataframe[0].value["user"]) == {"u7"}
    found = pick(app, "Find", "i20").dataframe[0].value
    assert (set(found["item"]), found["rank"].is_monotonic_increasing) == ({"i20"}, True)

    app = visit("predict", run=finished_run(graph_recipe(tmp_path)).id)
    classes = labelled(app.multiselect, "Only those put in")
    one = classes.options[0]
    found = done(classes.set_value([0])).dataframe[0].value
    assert set(found["prediction"]) == {one}
    node = found["id"].iloc[-1]
    assert pick(app, "Find", node).dataframe[0].value["id"].tolist() == [node]


def test_a_file_that_does_not_fit_says_so_and_can_be_removed(visit, tmp_path):
    app = upload(visit("predict", run=finished_run(graph_recipe(tmp_path)).id), WEEK)
    assert "films.csv needs the columns 'id', 'studio' and 'weekday'" in text_of(app.error)
    app = upload(click(app, "Remove"), {"june.csv": "id,studio,weekday\nfresh,s1,2\n"})
    app = visit("predict", run=in_url(app, "run"), files=in_url(app, "files"), new="yes")
    assert app.dataframe[0].value["id"].tolist() == ["fresh"]
    assert lead(
        visit("why", run=in_url(app, "run"), files=in_url(app, "files"), node="fresh")
    ).startswith("“fresh” is put in")


def test_two_tabs_update_a_run_once_and_the_screens_say_whose_score_it_is(visit, tmp_path):
    with without_workers():
        run = finished_run(sequence_recipe(tmp_path, None, "refit=true"))
        app = upload(visit("predict", run=run.id), WEEK)
        assert "trained on everything after the test" in text_of(app.caption)
        for tab in (visit("predict", run=run.id, files=in_url(app, "files")), app):
            click(tab, "Update the run")
    updated, _ = list_runs()[0]
    results = visit("results", run=updated.id)
    assert "Of the 1 known user who came back" in text_of(results.markdown)
    assert "the model that was tested" in text_of(results.caption)


def test_predict_and_a_what_if_say_where_they_are_not_of_the_chosen_scorer(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path))
    assert "the blend's" not in text_of(visit("predict", run=run.id).caption)
    alone = {"run": run.id, "scorer": "The model alone"}
    assert "These are the blend's answers" in text_of(visit("predict", **alone).caption)
    remark = "only what the neural network loses"
    assert remark in text_of(unfold(visit("why", run=run.id), "What if").caption)
    assert remark not in text_of(unfold(visit("why", **alone), "What if").caption)


def test_one_button_refits_and_a_second_tab_opens_that_run(visit, tmp_path):
    with without_workers():
        run = finished_run(sequence_recipe(tmp_path))
        first, second = (visit("predict", run=run.id) for _ in range(2))
        assert "has not learned from the latest events" in text_of(first.caption)
        click(first, "Train on everything")
        second = click(second, "Train on everything")
    refitted, _ = list_runs()[0]
    assert in_url(second, "run") == refitted.id
    assert "trained on everything after the test" in text_of(second.caption)
    assert "has not learned" not in text_of(second.caption)
    counted = visit("predict", run=run.id, ask="related")
    assert "has not learned" not in text_of(counted.caption)
