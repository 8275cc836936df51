import tomllib

import pytest

from core import InputError, load_recipe
from core.models.haegnn.settings import GraphSettings, graph_settings
from core.models.sasrec.settings import SASRecSettings, sasrec_settings
from core.recipes.recipe import check_recipe, with_overrides
from core.recipes.settings import fields_of
from tests.helpers import SAMPLES, write

EVENTS = 'model = "sasrec"\n[data]\nevents = "e.csv"\n'
GRAPH = 'model = "haegnn"\n[[data.tables]]\nfile = "a.csv"\n'


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*.toml")), ids=lambda p: p.parent.name)
def test_a_recipe_reads_back_as_it_was_written(path):
    recipe = load_recipe(path)
    assert check_recipe(tomllib.loads(recipe.as_toml())).model_dump() == recipe.model_dump()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (EVENTS + "[settings]\nepoch = 3", r"settings\.epoch.*'epochs'"),
        ('model = "sasrec"\n[data]\nevent = "e.csv"', "'events'"),
        (GRAPH + "read = { delimeter = ';' }", r"tables\[1\].*'delimiter'"),
        (GRAPH + "[data.types.author]\nmin_link = 2", "'min_links'"),
        (EVENTS + "[settings]\ndropout = 2", "dropout.*0.95"),
        (EVENTS + "where = [['a', '~', 1]]", "where.*'not starts'"),
        (GRAPH + "derive = { a = { from = 'b' } }", "`split` or `cuts`"),
        (GRAPH + "[settings]\nsplit = { train = 1.5 }", "share between 0 and 1"),
        (GRAPH + "[settings]\nsplit = { train = 'a.txt' }", "a file for each"),
        ('model = "sasrek"', "'sasrec'"),
        ("format = 2", "newer"),
        ("model = = 3", "line 1"),
    ],
)
def test_a_mistake_is_named_with_its_key(folder, text, expected):
    with pytest.raises(InputError, match=expected):
        load_recipe(*write({"r.toml": text}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_saved_by_notepad_is_read(folder, encoding):
    assert load_recipe(*write({"r.toml": EVENTS + 'user = "Café"'}, encoding)).data.user == "Café"


def test_overrides_take_toml_or_bare_strings():
    changes = ["preset=paper", "layers=['cal']", "split.train=0.3", "epochs = 7"]
    settings = with_overrides(check_recipe(tomllib.loads(GRAPH)), changes).settings
    assert (settings.preset, settings.layers) == ("paper", ["cal"])
    assert (settings.split.train, settings.epochs) == (0.3, 7)


def test_a_setting_overrides_its_preset_and_the_preset_looks_at_the_data():
    given = SASRecSettings(preset="paper", dim=32)
    dense = sasrec_settings(given, 16_000, 100, 50)
    sparse = sasrec_settings(given, 900, 100, 50)
    assert (dense.dim, dense.loss, dense.max_length, sparse.max_length) == (32, "bce", 200, 50)
    assert graph_settings(GraphSettings(preset="paper", gates=True)).gates


def test_resolved_settings_spell_everything_out():
    stored = graph_settings(GraphSettings()).model_dump(exclude_unset=True)
    # An empty `text_model` is left out, so that stored studies find their runs.
    assert set(stored) == set(GraphSettings.model_fields) - {"text_model"}


@pytest.mark.parametrize("settings", [SASRecSettings, GraphSettings])
def test_every_setting_has_help(settings):
    assert all(field.get("description") for field in fields_of(settings).values())
