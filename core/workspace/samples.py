"""The samples that come with PathLens."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from ..models.model import SampleRecipe
from ..models.registry import MODELS
from ..recipes.recipe import Recipe, load_recipe
from .datasets import Dataset, store_dataset

FOLDER = Path(__file__).parents[2] / "sample_data"


class Sample(SampleRecipe):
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
