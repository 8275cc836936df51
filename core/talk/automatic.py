"""The talk that a run gives by itself. Its headlines and pictures are those of the screens."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ..analysis.projection import nearest
from ..analysis.results import Results
from ..models.model import Embeds
from ..runs.run import Run
from ..screens.data import about_the_picture
from ..screens.opened import OpenedRun
from ..views.blocks import Chart, Network, Verdict, View, flattened
from ..views.controls import Pick
from ..views.sentences.glossary import METHOD_MEANINGS, SIGNALS
from ..views.sentences.sentences import how_it_is_tested
from ..views.sentences.structures import NOISE, in_lower_case
from ..wording import counted, named, per_100, plural, shortened
from ..workspace.pins import LONGEST_HEADLINE, LONGEST_LINE, TEXT, TITLE, Pin
from .sources import Sources
from .talks import title_of_talk

LONGEST_POINT = 390
THE_MODEL_ALONE = "Alone it is a neural network, a program that learns from examples."
NO_CAUSE = "Its reasons show how it works, not what causes what in the world."


def automatic_talk(run: Run, sources: Sources) -> list[Pin]:
    """The same run gives the same pins, with the same ids."""
    pins = _Teller(sources.take(run), sources).pins()
    return [pin.model_copy(update={"id": f"slide{place}"}) for place, pin in enumerate(pins)]


class _Teller:
    def __init__(self, run: OpenedRun, sources: Sources) -> None:
        self.run = run
        self.sources = sources
        self.results = run.results

    def pins(self) -> Iterator[Pin]:
        screens = self.run.model.screens
        yield self._title()
        yield self._pin("data", about_the_picture(self.sources.prepared({"run": self.run.id})))
        yield self._question()
        score = self._pin("results", _against_the_simple_way(self.results), part="score")
        yield score
        if "how_it_works" in screens:
            yield self._story()
        if "why" in screens:
            yield self._pin("why", _about_reasons(self._view("why"), self.results))
        mattered = self._what_mattered()
        yield from mattered
        if isinstance(self.run.model, Embeds):
            yield self._map(self.run.model)
        yield self._closing([score, *mattered])

    def _view(self, screen: str, **address: str) -> View:
        return self.sources.view(screen, {"run": self.run.id} | address)

    def _pin(self, screen: str, line: str, **address: str) -> Pin:
        view = {"run": self.run.id} | address
        return Pin(screen=screen, view=view, line=shortened(line, LONGEST_LINE))

    def _title(self) -> Pin:
        words = {
            "headline": shortened(title_of_talk(self.run.run), LONGEST_HEADLINE),
            "text": "What a model learned from this data, and how it comes to its answers",
        }
        line = (
            f"We trained a model, {self.run.model.name}, to answer one question, and tested it on "
            f"{counted(self.results.cases, 'case')} that it had never seen."
        )
        return self._pin(TITLE, line).model_copy(update=words)

    def _question(self) -> Pin:
        blocks = self._view("question").blocks
        said = [one.caption for one in blocks if isinstance(one, Chart | Network) and one.caption]
        return self._pin("question", " ".join([*said, how_it_is_tested(self.results)]))

    def _story(self) -> Pin:
        who = next((one for one in self._view("how_it_works").controls if _is_made(one)), None)
        line = "We follow one real case through the model"
        if isinstance(who, Pick):
            name = who.rows.get("name", who.rows["id"]).iloc[who.place]
            line += f": {who.label.lower()} {named(name)}"
        return self._pin("how_it_works", f"{line}.")

    def _what_mattered(self) -> list[Pin]:
        screens = self.run.model.screens
        if "weights" in screens:
            line = _about_structures(self._view("weights"), self._view("weights", part="verdicts"))
            return [self._pin("weights", line, part="verdicts")]
        if self.results.blend:
            return [self._pin("results", _about_signals(self.results), part="signals")]
        if "attention" in screens and self._view("attention", view="By distance").picture:
            line = (
                "The higher the curve, the more the model looks at an item that lies so far back."
            )
            return [self._pin("attention", line, view="By distance")]
        return []

    def _map(self, model: Embeds[Any, Any]) -> Pin:
        """Its line holds for any projection, so it stays true when a better one is ready."""
        embedded = model.embedded(self.run.problem, self.run.tables)
        things = embedded.things
        chosen = 0 if embedded.prominence is None else int(embedded.prominence.argmax())
        rows, _ = nearest(self.run.array("embeddings"), chosen)
        alike = " and ".join(named(name, 50) for name in things["name"].take(rows[:2]))
        line = (
            f"Nobody placed these dots by hand. The ring marks "
            f"{named(things['name'].iloc[chosen], 50)}: of all {plural(embedded.kind)}, the model "
            f"finds {alike} most like it."
        )
        controls = self._view("embeddings").controls
        finder = next(one for one in controls if isinstance(one, Pick))
        pin = self._pin("embeddings", line, **{finder.key: str(things["id"].iloc[chosen])})
        headline = (
            f"On the model's map, {plural(embedded.kind)} that it finds alike lie close together. "
            f"Each dot is one {embedded.kind}."
        )
        return pin.model_copy(update={"headline": shortened(headline, LONGEST_HEADLINE)})

    def _closing(self, findings: list[Pin]) -> Pin:
        points = [self.sources.view(pin.screen, pin.view).headline for pin in findings]
        points.append(
            next(iter(self.run.run.about.notes.warnings), None)
            or "The scores come from cases that were kept out of training. Other data may give "
            "other scores."
        )
        text = "\n".join(shortened(point, LONGEST_POINT) for point in points)
        line = f"So on this data, {_standing(self.results)}. {NO_CAUSE}"
        return self._pin(TEXT, line).model_copy(update={"headline": "What we found", "text": text})


def _is_made(control: object) -> bool:
    return isinstance(control, Pick) and control.row is not None


def _standing(results: Results) -> str:
    leads = results.leads.values()
    if all(low > 0 for low, _ in leads):
        said = "the model does better than every simple method that we tried"
        if any(one.signal == "model" and one.low <= 0 for one in results.blend):
            said += ", but its neural network is not clearly needed for that"
        return said
    if any(high < 0 for _, high in leads):
        return "a simple method does better than the model"
    return "the model is not clearly better than a simple method"


def _against_the_simple_way(results: Results) -> str:
    """By the measure that the bars show."""
    metric = results.plain_metric
    strongest = max(results.baselines, key=lambda name: results.baselines[name][metric])
    own = results.test[metric]
    simple = results.baselines[strongest][metric]
    does = f" {METHOD_MEANINGS[strongest]}, and" if strongest in METHOD_MEANINGS else ""
    said = f"The grey bars are simple methods. The strongest{does}"
    if not results.has_everyday_score:
        return f"{said} scores {simple:.2f}, and the model {own:.2f}."
    gap = round(100 * own) - round(100 * simple)
    more = f"{abs(gap)} {'more' if gap > 0 else 'fewer'}" if gap else "as many"
    said = f"{said} gets {per_100(simple)} in 100. The model gets {more}."
    return f"{said} {THE_MODEL_ALONE}" if results.blend else said


def _about_reasons(view: View, results: Results) -> str:
    chart = next((one for one in flattened([view.picture]) if isinstance(one, Chart)), None)
    numbers = chart.numbers if chart else None
    if not isinstance(numbers, pd.DataFrame) or "contribution" not in numbers:
        return "This is one answer of the model, with what it rests on."
    said = "This is the same answer, split by its evidence"
    if results.blend:
        said += ", whether the neural network or a simple method used it"
    against = ", red against it" if (numbers["contribution"] < 0).any() else ""
    return (
        f"{said}. Green speaks for it{against}. Each bar starts where the one above ends, and the "
        "grey one is their sum."
    )


def _about_structures(view: View, shown: View) -> str:
    """How to read the picture that is `shown`, and a structure of `view` that is of no use."""
    chart = next((one for one in flattened([shown.picture]) if isinstance(one, Chart)), None)
    said = "Each bar is one way in which things can be connected."
    if chart and chart.caption:
        said = chart.caption
    verdicts = (one for one in flattened([view.picture]) if isinstance(one, Verdict))
    useless = next((one for one in verdicts if one.verdict == NOISE), None)
    return f"{said} One that does not help: {in_lower_case(useless.sentence)}." if useless else said


def _about_signals(results: Results) -> str:
    first = max(results.blend, key=lambda one: one.adds)
    said = "We left out each part in turn. The longer its bar, the more the answers suffered."
    if first.low <= 0:
        return f"{said} No loss was clear, as the other parts made up for it."
    share = first.adds / results.test[results.metric]
    name = SIGNALS[first.signal][0].lower()
    return (
        f"{said} Without {name}, {share:.0%} is lost, by a finer measure than before and with the "
        "other parts making up for some of it."
    )
