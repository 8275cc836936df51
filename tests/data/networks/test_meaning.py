import zlib

import numpy as np
import pandas as pd
import pytest

from core.data.features import meaning
from core.data.features.meaning import Meanings, Text
from core.errors import InputError
from core.preparation import define_problem, prepare
from core.recipes.recipe import check_recipe, with_overrides
from core.tables.notes import Notes
from tests.encoders import plots, plots_recipe
from tests.helpers import graph_recipe


def encode(texts):
    rngs = (np.random.default_rng(zlib.crc32(text.encode())) for text in texts)
    return np.array([rng.normal(size=80) for rng in rngs], np.float32)


def problem_of(recipe):
    return define_problem(prepare(with_overrides(recipe, ["text_model=any"])), Notes())


def read(recipe):
    problem = problem_of(recipe)
    tables = problem.as_tables() | problem.meaning_tables(encode)
    return problem.from_tables(tables, problem.settings)


def studios_recipe(folder, column, *structures):
    """A studio's films, of which the first has no text, and its owner's long motto."""
    films = plots(range(150)).assign(owner=lambda rows: "o" + rows["studio"])
    films.loc[0, "plot"] = ""
    films.to_csv(folder / "films.csv", index=False)
    studios = films.drop_duplicates("studio")
    studios.to_csv(folder / "studios.csv", index=False)
    own = {"id": "film", "studio": "studio"}
    tables = [
        {"file": "films.csv", "subject": "id", "nodes": own} | column,
        {"file": "studios.csv", "subject": "studio", "label": "genre"}
        | {"nodes": {"studio": "studio", "owner": "owner"}},
    ]
    content = {"data": {"tables": tables}, "settings": {"structures": list(structures)}}
    return check_recipe(content).located(folder), films


def test_vectors_are_the_first_principal_components_at_length_1():
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    texts = pd.Series(["", *(f"text {n}" for n in range(200))])
    vectors = Meanings.fit(texts, encode(texts), np.arange(201)).vectors
    expected = normalize(PCA(64, svd_solver="full").fit_transform(encode(texts[1:])))
    assert np.abs(vectors[1:]) == pytest.approx(np.abs(expected), abs=1e-3)
    assert not vectors[0].any()


@pytest.mark.parametrize("fitted_on", [[], [0], [0, 1]])
def test_texts_that_do_not_vary_give_no_numbers(fitted_on):
    texts = pd.Series(["same", "same", "other"])
    fitted = Meanings.fit(texts, encode(texts), np.array(fitted_on, int))
    (stored,) = meaning.from_tables(meaning.as_tables({Text("film", "plot"): fitted})).values()
    assert stored.grown(pd.Series([*texts, "new"]), encode).vectors.shape == (4, 0)


def test_a_changed_text_is_read_again_but_a_changed_name_is_not():
    texts = pd.Series([f"text {n}" for n in range(20)])
    fitted = Meanings.fit(texts, encode(texts), np.arange(20))
    later = pd.Series(["text 7", *texts[1:], "text 3", ""])
    grown = fitted.grown(later, encode).vectors
    assert grown[[0, 20]] == pytest.approx(fitted.vectors[[7, 3]], abs=1e-5)
    assert not grown[21].any()
    assert (fitted.grown(later, encode, keeps_earlier=True).vectors[0] == fitted.vectors[0]).all()


@pytest.mark.parametrize(
    ("column", "said"), [({"features": ["plot"]}, "'plot'"), ({"name": "plot"}, "names")]
)
def test_a_target_gets_the_mean_of_its_linked_texts(tmp_path, column, said):
    recipe, films = studios_recipe(tmp_path, column, "SFS")
    problem = read(recipe)
    (meanings,) = problem.network.meanings.values()
    own = np.flatnonzero(films["studio"] == films["studio"][0])[1:]
    assert len(own) > 1
    name, columns = problem.described.reason(problem.features.shape[1] - 1)
    assert name == f"the meaning of the {said} of linked films"
    found = problem.features[[0]].toarray()[0, columns]
    assert found == pytest.approx(meanings.vectors[own].mean(axis=0), abs=1e-6)


def test_a_name_that_is_also_a_feature_is_read_once(tmp_path):
    recipe, _ = studios_recipe(tmp_path, {"features": ["plot"], "name": "plot"}, "SFS")
    assert list(problem_of(recipe).reader.texts()) == [Text("film", "plot")]


def test_without_text_along_the_structures_it_is_refused(tmp_path):
    unfollowed, _ = studios_recipe(tmp_path, {"features": ["plot"]}, "SOS")
    with pytest.raises(InputError, match="No text describes the studios"):
        problem_of(with_overrides(unfollowed, ["features_from=['SO']"]))
    with pytest.raises(InputError, match="No text describes the films"):
        problem_of(graph_recipe(tmp_path))


def test_by_time_no_later_text_changes_an_earlier_targets_features(tmp_path):
    recipe = plots_recipe(tmp_path, "split.by=day")
    films = plots(range(150)).assign(day=pd.date_range("2020-01-01", periods=150))
    found = []
    for ending in ("", " and more"):
        films.loc[90:, "plot"] += ending
        films.to_csv(tmp_path / "plots.csv", index=False)
        found.append(read(recipe).described.wholes[0].values)
    assert (found[0][:90] == found[1][:90]).all()
    assert (found[0][90:] != found[1][90:]).any(axis=1).all()
