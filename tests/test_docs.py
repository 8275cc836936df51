import re
import tomllib

import pytest

from core.recipes import data
from core.recipes.recipe import check_recipe
from core.runs.models import pose, prepare
from core.tables.notes import Notes
from docs import make_settings
from tests.helpers import ROOT, SAMPLES

RECIPES = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")


def test_the_settings_page_is_up_to_date():
    assert make_settings.PAGE.read_text(encoding="utf-8") == make_settings.page()


@pytest.mark.parametrize(("place", "sample"), [(0, "movies"), (1, "bibliography")])
def test_the_example_recipes_fit_the_samples(place, sample):
    content = tomllib.loads(re.findall(r"```toml\n(.*?)```", RECIPES, re.DOTALL)[place])
    assert pose(prepare(check_recipe(content).located(SAMPLES / sample)), Notes()).as_tables()


def test_every_key_of_the_data_is_explained():
    sections = (data.SequenceData, data.GraphTable, data.TypeOptions, data.ReadOptions)
    keys = {key for section in sections for key in section.model_fields}
    assert {key for key in keys if not re.search(rf"\b{key}\b", RECIPES)} == set()
