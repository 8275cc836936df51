"""How a model of paths gets from a source's links to its likeliest new one, without a formula."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ....data.networks.structures.structure import inner_types, is_meta_graph
from ....views.figures import networks
from ....views.figures.drawing import Drawing
from ....views.figures.style import MUTED, colours
from ....views.sentences.reasons import capitalised
from ....views.walkthroughs.story import Bars, Row, Scene, adding_rows, short
from ....wording import counted, decimals_for, listed, named, plural, shortened
from ..explanations import PathExplainer, Reasons
from .sentences import about_degree, way_of

SPOKES = 8
DRAWN_PATHS = 3
LISTED_PATHS = 12
KINDS_OF_PATH = 5
ANSWERS = 5


def link_story(explainer: PathExplainer, reasons: Reasons) -> list[Scene]:
    """The source must have a candidate."""
    return list(_Story(explainer, reasons).scenes())


class _Story:
    def __init__(self, explainer: PathExplainer, reasons: Reasons) -> None:
        self.explainer = explainer
        self.reasons = reasons
        self.question = explainer.links.question
        self.kind = self.question.target
        self.colours = colours(explainer.network.nodes)
        self.source = str(explainer.sources["name"].iloc[reasons.source])
        self.target = str(explainer.choices["name"].iloc[reasons.target])
        found = reasons.parts.iloc[:-1].query("count > 0")
        self.found = found.sort_values("contribution", ascending=False, kind="stable")

    def scenes(self) -> Iterator[Scene]:
        yield self._question()
        if self.found.empty:
            yield self._no_path()
        else:
            place = int(self.found.index[0])
            nodes, table = self.explainer.paths(self.reasons, place, LISTED_PATHS)
            yield self._paths(place, nodes, table)
            yield self._hubs(place, nodes, table)
        yield self._score()
        yield self._answer()

    def _legend(self, *kinds: str) -> dict[str, str]:
        return {kind: self.colours[kind] for kind in (self.question.source, *kinds)}

    def _question(self) -> Scene:
        linked = self.explainer.linked(self.reasons.source)
        names = self.explainer.network.shown_names(self.kind, linked[:SPOKES]).tolist()
        names = [networks.readable(name, self.kind) for name in names]
        spokes = pd.DataFrame({"name": names, "group": self.kind, "strength": 1.0})
        colour = self.colours[self.question.source]
        centre = networks.readable(self.source, self.question.source)
        drawing = networks.star(centre, colour, spokes, self.colours)
        for edge in drawing.edges:
            edge["width"] = 1.5
        return Scene(
            "question",
            "The question",
            f"The {self.question.source} {named(self.source)} is linked to "
            f"{counted(len(linked), self.kind)} by {named(self.question.relation.name, 30)}. "
            f"Which other {self.kind} is the likeliest to join them?",
            drawing,
            f"{SPOKES} of its {len(linked):,} links." if len(linked) > SPOKES else "",
            self._legend(self.kind),
        )

    @property
    def _looking(self) -> str:
        which = "other paths" if self.reasons.is_known else "paths"
        return f"To judge {named(self.target)}, the model looks for {which} to it in the network"

    def _no_path(self) -> Scene:
        drawing = Drawing(flows=True)
        ends = (self.source, self.question.source), (self.target, self.kind)
        for place, (name, kind) in enumerate(ends):
            look = {"label": short(name), "color": self.colours[kind]}
            drawing.add_node(place, 300 * place, 0, size=14, **look)
        said = f"{self._looking}. It finds none of the kinds that it knows."
        return Scene("paths", "Paths", said, drawing, legend=self._legend(self.kind))

    def _paths(self, place: int, nodes: np.ndarray, table: pd.DataFrame) -> Scene:
        structure = self.explainer.terms.structures[place]
        way = self.explainer.results.structures[place].sentence
        example = f"One kind of path leads {way[0].lower()}{way[1:]}."
        kinds = inner_types(structure)
        if kinds and not is_meta_graph(structure):
            stops = ", and then through ".join(_stops(kinds, table, 0))
            example = f"One leads from {named(self.source, 30)} through {stops}."
        shown = nodes[:DRAWN_PATHS]
        return Scene(
            "paths",
            "Paths",
            f"{self._looking}. {example}",
            networks.instance_drawing(structure, self.explainer.network, shown),
            f"The {len(shown)} strongest paths of this kind." if len(nodes) > len(shown) else "",
            self._legend(*kinds, self.kind),
        )

    def _hubs(self, place: int, nodes: np.ndarray, table: pd.DataFrame) -> Scene:
        """The strongest paths, and for contrast a far weaker one."""
        kinds = inner_types(self.explainer.terms.structures[place])
        degrees = {kind: self.explainer.network.degrees(kind) for kind in set(kinds)}
        shares = table["weight"].to_numpy() / self.found["count"][place]
        places = decimals_for([100 * shares.min()]) - 1
        rows = []
        for path in sorted({*range(len(table))[:DRAWN_PATHS], len(table) - 1}):
            links = [f"{degrees[kind][nodes[path, 1 + stop]]:,}" for stop, kind in enumerate(kinds)]
            stops = _stops(kinds, table, path)
            label = f"Through {listed(stops)}" if kinds else "The direct link"
            have = "have" if len(kinds) > 1 else "has"
            detail = f"which {have} {listed(links)} links" if kinds else ""
            share = float(shares[path])
            rows.append(Row(label, share, f"{share:.{places}%}", MUTED, detail))
        said = (
            "A path counts for less if the things on it have many links, since those lead almost "
            "anywhere. All paths of this kind are then added up."
        )
        if not self.explainer.problem.settings.damping:
            said = "All paths of this kind are added up, however many links lie along them."
        note = "Each path's share of that sum."
        if len(table) > len(rows):
            note += f" These are the strongest {DRAWN_PATHS}, and for contrast a weaker one."
        return Scene("hubs", "Counting", said, Bars(rows), note)

    def _score(self) -> Scene:
        degree = about_degree(self.explainer, self.reasons)
        structures = self.explainer.results.structures
        largest = self.found["contribution"].abs().nlargest(KINDS_OF_PATH).index
        is_shown = self.found.index.isin(largest)
        parts = []
        for place in self.found.index[is_shown]:
            way = way_of(structures[place])
            size = float(self.found["contribution"][place])
            parts.append((f"Paths {shortened(way, 110)}", "", size))
        if not is_shown.all():
            rest = float(self.found["contribution"][~is_shown].sum())
            parts.append(("All other kinds of path", "", rest))
        parts.append((capitalised(degree), "", float(self.reasons.parts["contribution"].iloc[-1])))
        also = ", and what it is worth to have many links already" if parts[-1][2] else ""
        return Scene(
            "score",
            "A score",
            "From the links that it was shown, the model has learned what each kind of path is "
            f"worth{also}. Added up, that gives {named(self.target)} its score.",
            Bars(adding_rows(parts, "Its score")),
            "Green bars count for the link, and red ones against it. The grey bar is their sum.",
        )

    def _answer(self) -> Scene:
        reasons = self.reasons
        likeliest = self.explainer.likeliest(reasons.source, ANSWERS)
        scored = list(zip(likeliest.index, likeliest["name"], likeliest["score"], strict=True))
        if reasons.target not in likeliest.index:
            scored.append((reasons.target, self.target, reasons.score))
        form = f".{decimals_for(score for _, _, score in scored)}f"
        rows = []
        for node, name, score in scored:
            is_followed = node == reasons.target
            colour = self.colours[self.kind] if is_followed else MUTED
            rows.append(
                Row(short(name), float(score), format(score, form), colour, "", is_followed)
            )
        first = named(likeliest["name"].iloc[0])
        said = (
            f"All other {plural(self.kind)} are scored in the same way, and the likeliest new link "
            f"of {named(self.source)} is {first}."
        )
        place = f"number {reasons.rank:,} of {reasons.candidates:,}"
        if reasons.is_known:
            said += f" {named(self.target)} is linked already, or it would be {place}."
        elif reasons.target != likeliest.index[0]:
            said += f" {named(self.target)} {'shares' if reasons.tied else 'is'} {place}."
        elif reasons.tied:
            said += f" It shares that place with {counted(reasons.tied, f'other {self.kind}')}."
        note = "A score means something only beside the others. It is no probability."
        return Scene("answer", "The answer", said, Bars(rows), note)


def _stops(kinds: Sequence[str], table: pd.DataFrame, path: int) -> list[str]:
    """The things between a path's two ends."""
    names = table.iloc[path, 1 : 1 + len(kinds)]
    return [f"the {kind} {named(name, 36)}" for kind, name in zip(kinds, names, strict=True)]
