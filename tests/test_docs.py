import re
import shlex
import shutil
import tomllib

import pandas as pd
import pytest

from core import cli
from core.data.networks.structures.parsing import parse_structure
from core.preparation import define_problem, prepare
from core.recipes import data
from core.recipes.recipe import check_recipe
from core.tables.notes import Notes
from docs import make_glossary, make_settings
from tests.helpers import ROOT, SAMPLES, random_bibliography, write

RECIPES = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("maker", [make_settings, make_glossary])
def test_a_generated_page_is_up_to_date(maker):
    assert maker.PAGE.read_text(encoding="utf-8") == maker.page()


@pytest.mark.parametrize(("place", "sample"), [(0, "movies"), (1, "bibliography")])
def test_the_example_recipes_fit_the_samples(place, sample):
    content = tomllib.loads(re.findall(r"```toml\n(.*?)```", RECIPES, re.DOTALL)[place])
    assert define_problem(
        prepare(check_recipe(content).located(SAMPLES / sample)), Notes()
    ).as_tables()


def test_every_key_of_the_data_is_explained():
    sections = (data.SequenceData, data.GraphTable, data.TypeOptions, data.ReadOptions)
    keys = {key for section in sections for key in section.model_fields}
    assert {key for key in keys if not re.search(rf"\b{key}\b", RECIPES)} == set()


def test_the_example_commands_and_the_python_example_run(command, folder):
    shutil.copytree(SAMPLES, folder / "sample_data")
    for line in re.search(r"```sh\n(.*?)```", RECIPES, re.DOTALL)[1].splitlines():
        status, output, errors = command(*shlex.split(line)[1:])
        assert (status, bool(output)) == (0, True), (line, errors)
    exec(re.search(r"```python\n(.*?)```", RECIPES, re.DOTALL)[1], found := {})
    assert found["run"].state == "finished"


def test_the_example_structures_parse():
    page = (ROOT / "docs" / "structures.md").read_text(encoding="utf-8")
    texts = re.findall(r"^\| `([AP][A-Z{[][^`]*)`", page, re.MULTILINE)
    assert len([parse_structure(text, random_bibliography(0), None) for text in texts]) == 7


def test_every_command_is_explained_and_every_link_leads_somewhere():
    for registered in cli.cli.registered_commands:
        assert f"| `{registered.callback.__name__}" in RECIPES
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


def test_the_weekly_job_and_the_notebook_run(command):
    page = (ROOT / "docs" / "predict.md").read_text(encoding="utf-8")
    assert (
        command(
            "train", "sasrec.toml", "--set", "refit=true", "--set", "epochs=2", "--out", "last-week"
        )[0]
        == 0
    )
    write({"orders.csv": "user,item,time\nu1,i7,99\nnew,i2,1\n", "in-stock.csv": "item\ni3\ni8\n"})
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        status, _, errors = command(*shlex.split(line)[1:])
        assert status == 0, (line, errors)
    assert pd.read_csv("next.csv").query("user == 'new'")["item"].tolist() == ["i3", "i8"]
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], found := {})
    assert (len(found["answers"]), found["vectors"].shape[1]) == (5 * 121, 64)
