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
from tests.helpers import ROOT, SAMPLES, from_files, random_bibliography, write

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


def keys_in_the_table(title):
    """Those in the first column of the table with this heading."""
    rows = RECIPES.partition(f"| {title} | Meaning |")[2].partition("\n\n")[0]
    first_cells = re.findall(r"^\| (.*?) \| ", rows, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(first_cells)))


def keys_of(section):
    return {field.alias or name for name, field in section.model_fields.items()}


@pytest.mark.parametrize(
    ("title", "keys"),
    [
        ("Key of `[data]` for histories", keys_of(data.SequenceData) - keys_of(data.TableOptions)),
        ("Key of `[[data.joins]]`", keys_of(data.Join)),
        ("Key of `[data]` for a network", keys_of(data.GraphData)),
        ("Key of a table", keys_of(data.GraphTable) - keys_of(data.TableOptions)),
        ("Key of `[data.types.TYPE]`", keys_of(data.TypeOptions)),
        ("Key of `[[data.later]]`", keys_of(data.Later)),
        ("Key of any table", keys_of(data.TableOptions)),
        ("Key of `read`", keys_of(data.ReadOptions)),
        ("Key of a column in `derive`", keys_of(data.Derivation)),
    ],
)
def test_each_key_of_the_data_has_a_row_and_each_row_a_key(title, keys):
    assert keys_in_the_table(title) == keys


def test_the_readmes_table_and_python_example_work(folder):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = re.search(r"```csv\n(.*?)```", readme, re.DOTALL)[1]
    summary = from_files({"orders.csv": table}).summary()
    assert (summary["users"], summary["events"]) == (1, 4)
    shutil.copytree(SAMPLES, folder / "sample_data")
    found = {}
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], found)
    assert len(found["answers"]) == 1200


def test_the_example_commands_and_the_python_example_run(command, folder):
    shutil.copytree(SAMPLES, folder / "sample_data")
    for line in re.search(r"```sh\n(.*?)```", RECIPES, re.DOTALL)[1].splitlines():
        status, output, errors = command(*shlex.split(line)[1:])
        assert (status, bool(output)) == (0, True), (line, errors)
    found = {}
    exec(re.search(r"```python\n(.*?)```", RECIPES, re.DOTALL)[1], found)
    assert found["run"].state == "finished"


def test_the_example_structures_parse():
    page = (ROOT / "docs" / "structures.md").read_text(encoding="utf-8")
    texts = re.findall(r"^\| `([AP][A-Z{[][^`]*)`", page, re.MULTILINE)
    assert len([parse_structure(text, random_bibliography(0), None) for text in texts]) == 7


def test_every_command_is_explained_and_every_link_leads_somewhere():
    cli.add_commands()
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
    found = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], found)
    assert (len(found["answers"]), found["vectors"].shape[1]) == (5 * 121, 64)
