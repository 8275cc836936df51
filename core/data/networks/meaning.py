"""The texts that describe targets, read by meaning: their own, and those of what they link to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import InputError
from ...fixes import Fix
from ...learning.stages import tracked
from ...tables.notes import Notes
from ...wording import listed, plural
from ..features.encoding import is_text
from ..features.meaning import Encode, Meanings, Text, texts_by_row
from .features import Whole
from .network import FeatureColumn, Network
from .similarity.in_time import reached
from .structures.structure import Group, Step, Structure, steps_from
from .time.features import known_columns

# People's and firms' names are shorter, and say nothing by their meaning.
LEAST_WORDS_OF_A_TITLE = 5
NAMES_JUDGED = 2000


@dataclass(frozen=True)
class Reader:
    READ: ClassVar[str] = "Also read by meaning"  # how the note on it starts

    network: Network  # with its timeline, if the split is by time
    target: str
    # A link that the model does not follow may have been left out for giving the label away.
    ways: Sequence[Structure] | None = None  # None for every link

    def candidates(self) -> list[Text]:
        """Quick to find, but some may prove blank or the same as another."""
        encodings = (one.encoding for one in self._columns())
        found = [Text(one.owner, one.column) for one in encodings if one.method == "words"]
        for kind in dict.fromkeys(step.target for step in self._steps()):
            nodes = self.network.nodes[kind]
            sample = nodes.iloc[:: len(nodes) // NAMES_JUDGED + 1]
            if is_text(_names_of(sample), LEAST_WORDS_OF_A_TITLE):
                found.append(Text(kind, None))
        return found

    def texts(self) -> dict[Text, pd.Series]:
        found: dict[Text, pd.Series] = {}
        for text in self.candidates():
            own = self._texts_of(text)
            others = (texts for other, texts in found.items() if other.owner == text.owner)
            if (own != "").any() and not any(map(own.equals, others)):
                found[text] = own
        return found

    def phrase(self, text: Text) -> str:
        if text.owner == self.target:
            return f"'{text.column}'"
        what = "names" if text.column is None else f"'{text.column}'"
        return f"the {what} of linked {plural(text.owner)}"

    def announce(self, notes: Notes) -> None:
        phrases = [self.phrase(text) for text in self.texts()]
        if not phrases:
            what = f"No text describes the {plural(self.target)}, so there is no meaning to read."
            remedy = "Make a column of text a feature, or leave this out."
            removal = Fix.of("Do without meaning", "settings", "text_model", value=None)
            raise InputError("settings.text_model", what, remedy).offering(removal)
        notes.add(f"{self.READ}: {listed(phrases)}.")

    def fit(self, encode: Encode, past: np.ndarray) -> dict[Text, Meanings]:
        """Only the texts that describe the targets `past` set the projections."""
        meanings = {}
        for text, texts in tracked(self.texts().items()):
            rows = np.unique(self._links(text.owner)[past].indices)
            meanings[text] = Meanings.fit(texts, encode(texts.tolist()), rows)
        return meanings

    def grown(self, encode: Encode) -> dict[Text, Meanings]:
        """Of a network that has grown since. Renaming a node never changes an answer."""
        return {
            text: one.grown(self._texts_of(text), encode, keeps_earlier=text.column is None)
            for text, one in self.network.meanings.items()
        }

    def features(self) -> list[Whole]:
        """For each text, the mean over the nodes that describe a target and have it."""
        wholes = []
        for text, meanings in self.network.meanings.items():
            links = self._links(text.owner)
            counts = links @ meanings.vectors.any(axis=1).astype(np.float32)
            means = links @ meanings.vectors / np.maximum(counts, 1)[:, None]
            wholes.append(Whole(f"the meaning of {self.phrase(text)}", means))
        return wholes

    def _columns(self) -> Iterator[FeatureColumn]:
        network = self.network
        if network.timeline:
            yield from known_columns(network, self.target)
        else:
            yield from (one for one in network.columns if one.encoding.owner == self.target)
        linked = {step.target for step in self._steps()}
        yield from (one for one in network.columns if one.encoding.owner in linked)

    def _texts_of(self, text: Text) -> pd.Series:
        if text.column is None:
            return _names_of(self.network.nodes[text.owner])
        values = next(
            one.values
            for one in self._columns()
            if text == (one.encoding.owner, one.encoding.column)
        )
        if self.network.timeline and text.owner != self.target:
            values = _said_once(values)
        size = self.network.size(text.owner)
        return texts_by_row(values["node"].to_numpy(), values["value"], size)

    def _steps(self) -> list[Step]:
        """To other types. Among themselves, targets share their features through the model."""
        steps = steps_from(self.network, self.target)
        followed = set(steps if self.ways is None else _first_steps(self.ways))
        return [step for step in steps if step in followed and step.target != self.target]

    def _links(self, owner: str) -> sparse.csr_array:
        """From each target to the nodes whose text describes it."""
        if owner == self.target:
            return sparse.eye_array(self.network.size(owner), dtype=np.float32, format="csr")
        links = [reached((step,), self.network) for step in self._steps() if step.target == owner]
        return sparse.csr_array(sum(links[1:], links[0]).sign(), dtype=np.float32)


def _names_of(nodes: pd.DataFrame) -> pd.Series:
    names = nodes["name"].where(nodes["name"] != nodes["id"], "")
    return texts_by_row(np.arange(len(names)), names, len(names))


def _first_steps(ways: Iterable[Structure]) -> Iterator[Step]:
    for first, *_ in ways:
        if isinstance(first, Group):
            yield from _first_steps(first.branches)
        else:
            yield first


def _said_once(values: pd.DataFrame) -> pd.DataFrame:
    """These values have no dates. Of a node's several, some may be from the future."""
    values = values[values["value"] != ""].drop_duplicates()
    return values.drop_duplicates("node", keep=False)
