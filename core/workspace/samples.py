"""The samples that come with PathLens."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..recipes.recipe import Recipe, load_recipe
from .datasets import Dataset, store_dataset

FOLDER = Path(__file__).parents[2] / "sample_data"


@dataclass(frozen=True)
class Sample:
    path: str
    question: str
    about: str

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


SAMPLES = [
    Sample(
        "movies/sasrec.toml",
        "Which film comes next?",
        "Real MovieLens histories. SASRec reads what someone has rated and guesses the next film.",
    ),
    Sample(
        "movies/haegnn.toml",
        "What genre is this film?",
        "Real MovieLens data. HAEGNN tells a film's genre from who watched it and from its decade.",
    ),
    Sample(
        "bibliography/haegnn.toml",
        "What does this author study?",
        "Synthetic authors and papers. One kind of link is pure noise: see if HAEGNN finds which.",
    ),
    Sample(
        "movies/paths.toml",
        "Which links are missing?",
        "Real MovieLens data. A model of paths finds films that someone has rated, and shows why.",
    ),
]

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
