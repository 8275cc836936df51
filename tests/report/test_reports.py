import html

import pandas as pd
import pytest

import core
from core.report.reports import report
from core.views.sentences.updates import REFITTED, TESTED
from tests.helpers import graph_recipe, sequence_recipe


def text_of(page):
    return html.unescape(page[page.index("<body>") :])


def test_a_graphs_report_has_the_result_in_words_and_named_examples(tmp_path):
    run = core.train(graph_recipe(tmp_path, "epochs=20"))
    text = text_of(report([run]))
    scores = run.results
    assert f"right {round(100 * scores['test']['micro_f1'])} times in 100" in text
    best = max(baseline["micro_f1"] for baseline in scores["baselines"].values())
    assert f" {round(100 * best)} in 100. " in text.partition("simple method")[2][:150]
    examples = text.partition("<h2>Examples</h2>")[2].partition("<h2>")[0]
    assert (examples.count("which is right"), examples.count("but the label is")) == (3, 1)
    assert "Two films that share a studio (FSF): carries information." in text
    assert examples.count("The strongest reason is") == 4
    assert 'model = "haegnn"' in text


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda f: sequence_recipe(f, None, "epochs=2"), "What came next was “i"),
        (lambda f: sequence_recipe(f, [[0, 1, 2, 3]], "blocks=0"), "Only 1 user can be tested"),
        (lambda f: graph_recipe(f, "layers=['scl']", labelled=False), "The groups that it found"),
    ],
)
def test_every_kind_of_run_has_a_report(tmp_path, make, words):
    assert words in text_of(report([core.train(make(tmp_path))]))


def test_names_stay_text_in_a_report_of_one_run_or_two(tmp_path):
    recipe = graph_recipe(tmp_path)
    name = '</script><img src=x>"'
    films = pd.read_csv(tmp_path / "films.csv")
    films.assign(title=name, genre=films["genre"] + name).to_csv(
        tmp_path / "films.csv", index=False
    )
    runs = [core.train(recipe.model_copy(update={"title": name})) for _ in range(2)]
    for page in (report(runs[:1]), report(runs)):
        assert "<img src=x>" not in page
        assert name in text_of(page)
    assert "within the noise" in text_of(page)


def test_a_report_says_which_parts_come_from_a_refitted_model(tmp_path):
    text = text_of(report([core.train(graph_recipe(tmp_path, "refit=true"))]))
    sections = dict(section.split("</h2>") for section in text.split("<h2>")[1:])
    assert TESTED in sections["The result"]
    assert REFITTED in sections["One answer, and why"]
