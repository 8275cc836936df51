"""Which targets train, and when each row of each table is known."""

import numpy as np
import pandas as pd
import pytest

from core.data.networks.similarity.in_time import reached
from core.data.networks.structures.parsing import parse_path
from core.errors import InputError
from core.preparation import define_problem, prepare
from core.recipes.recipe import check_recipe, with_overrides
from core.workspace.drafting.mending import mended
from tests.data.networks.time.seasons import DAYS, ENTRIES, league, recipe_of


def defined(recipe):
    prepared = prepare(recipe)
    notes = prepared.notes.copy()
    return define_problem(prepared, notes), notes


def races_of(problem):
    return [sorted(set((nodes // 12).tolist())) for nodes in problem.split.values()]


def reach(problem, text):
    return reached(parse_path(text, problem.network, "result"), problem.network)


def question(notes, about):
    (asked,) = (one for one in notes.warnings if "known beforehand?" in one and about in one)
    return asked, {fix.label: fix for fix in notes.fixes[asked]}


def answered(recipe, fix):
    return check_recipe(mended(recipe.as_dict(), fix)).located(recipe.origin)


@pytest.mark.parametrize(
    ("settings", "validated", "tested"),
    [
        ([], 24, 32),
        (["split.by=races.date"], 24, 32),
        (["split.train=100", "split.validation=30"], 8, 11),
        (["split.test_from=2020-09-01"], 27, 35),
        (["split.test_from='2020-09'", "split.validation_from=2020-08-16"], 32, 35),
    ],
)
def test_the_earliest_train_and_a_race_stays_together(tmp_path, settings, validated, tested):
    problem, notes = defined(recipe_of(tmp_path, league(), *settings))
    assert races_of(problem) == [
        [*range(validated)],
        [*range(validated, tested)],
        [*range(tested, 40)],
    ]
    assert f"from {DAYS[tested]:%Y-%m-%d} on are the test" in " ".join(notes.remarks)


@pytest.mark.parametrize(
    "times",
    [DAYS.strftime("%d.%m.%Y"), DAYS + pd.Timedelta(hours=14), np.arange(1981, 2021), range(40)],
)
def test_any_spelling_of_time_in_the_targets_own_table_will_do(tmp_path, times):
    results = league()["results"].assign(when=np.repeat(times, 12))
    problem, _ = defined(recipe_of(tmp_path, {"results": results}, by="when"))
    assert races_of(problem)[2] == [*range(32, 40)]


def test_it_is_offered_if_the_targets_have_a_date(tmp_path):
    tables = league()
    del tables["reports"]
    tables["results"]["birth date"] = "1990-01-01"
    problem, notes = defined(recipe_of(tmp_path, tables, by=None))
    assert (problem.network.date_columns, problem.network.dates) == (["date"], None)
    assert "have a date, 'date', and are split at random" in " ".join(notes.remarks)
    assert problem.settings.model_dump()["split"] == {"train": 0.6, "validation": 0.2, "test": None}


@pytest.mark.parametrize(
    ("dates", "settings", "message"),
    [
        ("2020-01-01", [], "have only the 'date' '2020-01-01', and three periods need three"),
        ("", [], "'date' is blank in every row"),
        ([*DAYS[1:].astype(str), "soon"], [], "row 41, column 'date': 'soon'"),
        (DAYS, ["split.by=dat"], "No column 'dat' is in the results' table.* or 'date'"),
        (DAYS, ["split.test_from=2031"], "It can be from 2020-01-19 to 2020-10-04"),
        (DAYS, ["split.test_from=autumn"], "'autumn' is no date"),
        (DAYS, ["split.train=0.9"], "leave none of the 480"),
        (DAYS, ["split.dates.report=written"], "Did you mean 'reports'"),
        (DAYS, ["split.validation_from=2020"], "needs `test_from`"),
        (range(40), ["split.dates.reports=written"], "cannot be compared"),
    ],
)
def test_what_cannot_be_split_is_refused(tmp_path, dates, settings, message):
    tables = league()
    tables["races"]["date"] = dates
    with pytest.raises(InputError, match=message):
        defined(recipe_of(tmp_path, tables, *settings))


def test_targets_without_a_date_are_in_no_part_and_reach_no_other(tmp_path):
    tables = league()
    tables["races"].loc[0, "date"] = None
    problem, notes = defined(recipe_of(tmp_path, tables))
    assert min(map(min, problem.split.values())) == 12
    assert "labels of 12 results without a 'date' are neither learned" in " ".join(notes.remarks)
    drivers = problem.similarities[0].rows(np.arange(480))
    assert (drivers[:, :12].nnz, drivers[[0]].nnz) == (0, 39)


def test_rows_of_other_tables_count_from_their_own_date_or_their_races(tmp_path):
    recipe = recipe_of(tmp_path, league("later links"))
    problem, notes = defined(recipe)
    keywords = problem.network.nodes["keyword"]["id"]
    assert set(keywords[reach(problem, "XK").indices]) == {"preview"}
    race = np.arange(480) // 12
    assert (reach(problem, "XDS").sum(axis=1) == race).all()
    asked, fixes = question(notes, "standings")
    assert "reports" not in asked
    problem, notes = defined(answered(recipe, fixes["Yes, standings is"]))
    assert ((reach(problem, "XDS").sum(axis=1) == race + 1).all(), notes.warnings) == (True, [])
    problem, _ = defined(with_overrides(recipe, ["split.dates.reports=''"]))
    assert reach(problem, "XK").nnz == 2 * 480


def test_a_links_weight_grows_with_time(tmp_path):
    tables = league()
    tables["fees"] = pd.DataFrame(
        {"driver": "d0", "team": "t0", "paid": DAYS[[3, 5]], "sum": [2, 5]}
    )
    entries = ENTRIES | {"fees": {"nodes": {"driver": "driver", "team": "team"}, "weight": "sum"}}
    problem, _ = defined(recipe_of(tmp_path, tables, entries=entries))
    assert reach(problem, "XDT").sum(axis=1)[:96:12].tolist() == [0, 0, 0, 0, 2, 2, 7, 7]


def test_columns_that_the_outcome_fills_in_are_asked_about(tmp_path):
    tables = league("grid")
    del tables["standings"]
    results = tables["results"]
    is_out = results["outcome"] == "out"
    results["points"] = np.arange(480) % 7
    results["prize"] = np.where(is_out, np.nan, np.arange(480))
    results["signed"] = np.repeat(DAYS, 12) + pd.Timedelta(days=3)
    results["cause"] = np.where(is_out, "crash", "flag")
    entry = ENTRIES["results"] | {"features": ["grid", "tyre", "points", "prize", "signed"]}
    entry["nodes"] = entry["nodes"] | {"cause": "cause"}
    entries = ENTRIES | {"results": entry}
    recipe = recipe_of(tmp_path, tables, "link_features=true", entries=entries)
    problem, notes = defined(recipe)
    asked, fixes = question(notes, "points")
    assert "a result's 'points', 'prize', 'signed' and 'cause'." in asked
    assert "the cause 'crash'" in set(problem.described.names)

    recipe = answered(recipe, fixes["Yes, 'points' is"])
    asked, fixes = question(defined(recipe)[1], "prize")
    assert "points" not in asked
    problem, notes = defined(answered(recipe, fixes["No, only afterwards"]))
    names = " ".join(problem.described.names)
    used = [name for name in ("grid", "points", "prize", "signed", "cause") if name in names]
    assert (used, notes.warnings) == (["grid", "points"], [])
    # What became of a driver's earlier races is known by now.
    causes = problem.network.letters["cause"]
    assert (reach(problem, f"XDX{causes}").sum(axis=1) == np.arange(480) // 12).all()


def test_a_wrong_date_of_what_targets_refer_to_is_pointed_out(tmp_path):
    tables = league() | {"drivers": pd.DataFrame({"id": [f"d{n}" for n in range(12)]})}
    tables["drivers"]["retired"] = "2020-08-01"
    recipe = recipe_of(tmp_path, tables, entries=ENTRIES | {"drivers": {"nodes": {"id": "driver"}}})
    _, notes = defined(recipe)
    (warning,) = (one for one in notes.warnings if "360 results refer to a driver" in one)
    problem, _ = defined(answered(recipe, *notes.fixes[warning]))
    assert reach(problem, "XD").nnz == 480
