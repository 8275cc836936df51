"""The samples that come with PathLens."""

import filecmp
import json
import re
import zipfile
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..models.model import SampleRecipe
from ..models.registry import MODELS
from ..recipes.recipe import Recipe, load_recipe
from .datasets import Dataset, store_dataset
from .storage import reading

FOLDER = Path(__file__).parents[2] / "sample_data"


@dataclass(frozen=True)
class Finished:
    """A sample's finished run, as `sample_data/make_runs.py` leaves it."""

    folder: Path

    @property
    def archive(self) -> Path:
        """An export."""
        return self.folder / "run.zip"

    @property
    def map_file(self) -> Path:
        return self.folder / "map.safetensors"

    @property
    def picture(self) -> Path:
        return self.folder / "picture.svg"

    @property
    def about(self) -> dict[str, Any]:
        """Its `run.json`."""
        with reading(self.archive):
            try:
                with zipfile.ZipFile(self.archive) as archive:
                    return dict(json.loads(archive.read("run.json")))
            except zipfile.BadZipFile as error:
                raise ValueError(error) from error


class Sample(SampleRecipe):
    @property
    def finished(self) -> Finished:
        return Finished(FOLDER / "finished" / self.path.removesuffix(".toml").replace("/", "-"))

    @property
    def recipe(self) -> Recipe:
        return load_recipe(FOLDER / self.path)

    @property
    def terms(self) -> str:
        return (FOLDER / self.path).with_name("README.md").read_text(encoding="utf-8")

    def as_dataset(self) -> Dataset:
        """A copy in the workspace, to change like any upload."""
        recipe = self.recipe
        with ExitStack() as stack:
            folder = (FOLDER / self.path).parent
            files = [(n, stack.enter_context((folder / n).open("rb"))) for n in recipe.file_names()]
            dataset = store_dataset(files, recipe.title)
        if not dataset.draft():
            dataset.save(recipe.as_dict())
        return dataset


SAMPLES = [Sample(**asdict(one)) for model in MODELS.values() for one in model.samples]


def terms_of(recipe: Recipe) -> str | None:
    """If a recipe reads a sample's file, under whatever name: the sample's terms, as plain text."""
    origin = recipe.origin
    names = recipe.file_names()
    paths = [origin / name if isinstance(origin, Path) else origin.get(name) for name in names]
    for sample in SAMPLES:
        for own in (FOLDER / sample.path).parent.glob("*.csv"):
            if any(_is_copy(path, own) for path in paths if path):
                paragraphs = re.sub(r"\*\*|`", "", sample.terms).split("\n\n")
                return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
    return None


def _is_copy(path: Path, original: Path) -> bool:
    with suppress(OSError):  # a name may be a pattern, or of an archive's member
        return filecmp.cmp(path, original, shallow=False)
    return False


TEMPLATES = {
    "Events": (FOLDER / "templates" / "events.csv", "One row for each thing that someone did."),
    "Histories": (
        FOLDER / "templates" / "histories.txt",
        "One row for each user: the user, then the items in order.",
    ),
    "One flat table": (
        FOLDER / "templates" / "papers.csv",
        "One row for each paper or film, with lists in its cells.",
    ),
    "Links": (
        FOLDER / "templates" / "links.csv",
        "One row for each link, with the types of its two ends.",
    ),
}
