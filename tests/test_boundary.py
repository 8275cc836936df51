"""What the code outside the models' and tasks' folders may know of them, and what it loads."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from core.models.registry import MODELS
from core.recipes.recipe import with_overrides
from tests.helpers import ROOT, graph_recipe, link_recipe, sequence_recipe

MOST_FILES = 10
TASKS = [task for model in MODELS.values() for task in model.tasks]
PACKAGES = {type(one).__module__.rpartition(".")[0] for one in (*MODELS.values(), *TASKS)}


def patterns():
    """For each model its name and key, and for each task its folder's name and its main metric."""
    yield r"\b(Node|Link)Settings\b"  # these tell the tasks about nodes from the one about links
    for model in MODELS.values():
        yield rf"\b{model.name}\b"
        yield rf"""["']{model.key}["']|\b{model.key}\.toml|--model {model.key}\b"""
        is_acronym = model.name != model.name.capitalize()
        if is_acronym:  # no ordinary word, so it counts in any case and inside identifiers
            is_short = len(model.name) <= 3  # and so in "than", "gather" and the surname "Han"
            alone = f"(?<![A-Za-z])({model.name}|{model.key})(?![A-Za-z])"
            yield alone if is_short else f"(?i:{model.name})"
    for task in TASKS:
        folder = type(task).__module__.split(".")[-2]
        yield rf"""(==|!=|\bcase|\bin) [(\[{{]?["']{folder}["']"""
        yield rf"""["']{re.escape(task.metric)}["']"""


def imported(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def mentions(source, package):
    """Comments, texts and imports that only a type checker reads count too."""
    found = {match[0] for match in re.finditer("|".join(patterns()), source)}
    for name in imported(source, package):
        found |= {one for one in PACKAGES if f"{name}.".startswith(f"{one}.")}
    return found


def files_outside():
    paths = [ROOT / "app.py", *(ROOT / "core").rglob("*.py"), *(ROOT / "pages").rglob("*.py")]
    inside = (ROOT / "core" / "models", ROOT / "core" / "tasks")
    return [path for path in paths if not any(map(path.is_relative_to, inside))]


def naming_files():
    found = {}
    for path in files_outside():
        relative = path.relative_to(ROOT)
        names = mentions(path.read_text(encoding="utf-8"), ".".join(relative.parent.parts))
        if names:
            found[relative.as_posix()] = sorted(names)
    return found


def test_few_files_name_a_model_or_a_task():
    found = naming_files()
    assert len(found) <= MOST_FILES, found


@pytest.mark.parametrize(
    "source",
    [
        "from ..models.paths.settings import PathRecipe",
        "from ..models import paths",
        "from core.tasks.links.task import MISSING_LINKS",
        "import core.tasks.next_item",
        "is_paths = run.about.model == 'paths'",
        "is_links = problem.task == 'links'",
        "is_links = 'mrr' in worth",
        "is_links = isinstance(settings, LinkSettings)",
        "SASREC_PAPER = {}",
        "# as in HAEGNN",
        "HAN_PAPER = {}",
    ],
)
def test_each_way_of_naming_one_is_noticed(source):
    assert mentions(source, "core.runs")


def loaded_by(script, *arguments):
    script += "\nimport sys; print(*sys.modules)"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return set(subprocess.check_output(command, cwd=ROOT, text=True).split())


def test_checking_a_recipe_loads_no_large_library():
    script = """
import sys
import core, core.workspace
for path in sys.argv[1:]:
    core.load_recipe(path)
"""
    paths = [ROOT / "sample_data" / one.path for model in MODELS.values() for one in model.samples]
    loaded = loaded_by(script, *paths)
    assert "core.recipes.recipe" in loaded
    assert not loaded & {"torch", "pandas", "plotly"}


def test_training_loads_no_drawing_library(tmp_path):
    paths = []
    for make in (sequence_recipe, graph_recipe, link_recipe):
        folder = tmp_path / make.__name__
        folder.mkdir()
        paths.append(folder / "tiny.toml")
        recipe = with_overrides(make(folder), ["epochs=1"])
        paths[-1].write_text(recipe.as_toml(), encoding="utf-8")
    script = """
import sys
import core
for path in sys.argv[1:]:
    assert core.train(path, device="cpu").state == "finished"
"""
    loaded = loaded_by(script, *paths)
    assert "torch" in loaded
    assert not loaded & {"plotly", "streamlit"}
