"""What each of a model's structures is worth."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ....tasks.classification.results import GraphResults, StructureResults
from ....views.address import Address
from ....views.blocks import (
    Block,
    Bullets,
    Chart,
    Column,
    Download,
    Folded,
    Necessity,
    Table,
    Text,
    Verdict,
    View,
    caption,
)
from ....views.controls import buttons, choice
from ....views.figures.results import grouped_bars
from ....views.figures.training import structure_curves
from ....views.sentences.glossary import TERMS
from ....views.sentences.structures import meanings
from ....views.shared import rows_to_open, why_link
from ....views.structures import beside_the_weights, diagram, verdict_card
from ....wording import one as a
from ..entry import Run
from .figures import structure_bars, structure_table, vote_bars, weight_bars
from .sentences import (
    TAKING_OUT,
    about_grounds,
    about_lone_nodes,
    about_small_weights,
    about_switching_off,
    about_verdicts,
    findings_of,
)

FIGURES = {
    "sentence": Column("Structure"),
    "structure": Column("Letters"),
    "weight": Column("Weight", ".1%", "The weight that the model learned for this structure."),
    "share": Column(
        "Share",
        ".1%",
        "How much of what a node receives from its neighbours comes through this structure. A "
        "large share need not be a useful one.",
    ),
    "vote": Column("Vote", ".2f", TERMS["Vote"]),
    "vote_by_chance": Column(
        "By chance", ".2f", "What the same votes would score if they were given to random nodes."
    ),
    "shuffle_drop": Column(
        "Lost if shuffled",
        ".3f",
        "How far the model's validation score falls when this structure's links are shuffled.",
    ),
    "drop": Column(
        "Lost if trained without", ".3f", "The mean fall of the validation score in the study."
    ),
}
HOW_TO_READ_VOTES = (
    f"{TERMS['Vote']} A structure carries information if its bar reaches well beyond the orange "
    "mark, which is what chance gives."
)
NO_SCL = (
    f"{TERMS['SCL']} Only such a layer uses the weights. This model has none, so they stayed as "
    "they began."
)
HOW_TO_COMPARE = (
    "HAN weighs each structure's average neighbour. HAEGNN weighs every link, so a structure with "
    "many links counts for more than its weight says. Compare its share with HAN's weight."
)
MOST_CLASSES = 30


def weights_view(run: Run, address: Address) -> View:
    problem = run.problem
    results = run.results
    assert isinstance(results, GraphResults)
    judged = results.structures if results.has_verdicts else run.stored_explainer.structures
    judged = [
        one.model_copy(update={"sentence": problem.sentences[one.structure]}) for one in judged
    ]
    study = run.necessity
    headline = about_verdicts(judged, problem.target, study)
    ranked = _best_first(judged, study)
    if address.get("part") == "verdicts" and problem.task == "classification":
        said = (
            f"Each bar says, from 0 to 1, how well we can tell {a(problem.target)}'s class from "
            "the commonest class among such neighbours. The orange mark is what chance gives."
        )
        return View(headline, picture=replace(_votes(ranked, study), caption=said))
    names = ["Each structure", "Learned weights"]
    if len(judged) > 1:
        names += ["By class", "Switch one off"]
    tabs = buttons(address, "view", "View", names)
    if tabs.value == "Each structure":
        figures = Folded("The figures behind the verdicts", lambda: _figures(run, ranked, study))
        blocks = [_each_structure(run, ranked, study), figures]
    else:
        if tabs.value == "Learned weights":
            blocks = _learned_weights(run, judged)
        elif tabs.value == "By class":
            blocks = _by_class(run.tables["by_class"])
        else:
            blocks = _switched_off(run, address)
        blocks.append(Bullets(meanings(problem.sentences)))
    return View(headline, tabs, picture=blocks[0], blocks=blocks[1:])


def _best_first(
    judged: Sequence[StructureResults], study: pd.DataFrame | None
) -> list[StructureResults]:
    lost = {} if study is None else study["drop"][study["needed"]].to_dict()

    def worth(one: StructureResults) -> tuple[float, bool, float, float]:
        return lost.get(one.structure, 0), one.verdict == "useful", one.vote or 0, one.share or 0

    return sorted(judged, key=worth, reverse=True)


def _each_structure(
    run: Run, judged: Sequence[StructureResults], study: pd.DataFrame | None
) -> Block:
    problem = run.problem
    cards = []
    for one, finding in zip(judged, findings_of(judged, study), strict=True):
        place = problem.settings.structures.index(one.structure)
        verdict = Verdict(one.structure, finding, one.sentence)
        drawing = diagram(problem.structures[place], problem.network, f"structure-{place}")
        cards.append(verdict_card(verdict, about_grounds(one, problem.target, study), drawing))
    table = structure_table(judged)
    remark = _about_weights(run, judged)
    weights: list[Block] = [Chart("weights", weight_bars(table), remark, table)]
    weights += _beside_other_models(run, judged)
    if problem.task == "classification" and len(judged) > 1:
        weights.append(Necessity(len(judged)))
    return beside_the_weights(weights, cards)


def _beside_other_models(run: Run, judged: Sequence[StructureResults]) -> list[Block]:
    by_run = {"This run": judged}
    for name, results in run.counterparts.items():
        # Weights that are all alike, or missing, were not learned.
        if isinstance(results, GraphResults) and len({s.weight for s in results.structures}) > 1:
            by_run[name] = results.structures
    if len(by_run) == 1:
        return []
    columns = {
        f"{name}: {measure}": structure_table(structures).set_index("structure")[measure]
        for name, structures in by_run.items()
        for measure in ("weight", "share")
    }
    table = pd.DataFrame(columns, [one.structure for one in judged]).dropna(axis=1, how="all")
    figure = grouped_bars(table, "Beside other models on the same data", ".0%")
    return [Chart("other-models", figure, HOW_TO_COMPARE, table.reset_index(names="structure"))]


def _about_weights(run: Run, judged: Sequence[StructureResults]) -> str | None:
    if set(run.problem.settings.layer_names) == {"CAL"}:
        return NO_SCL
    remarks = about_small_weights(judged), about_lone_nodes(judged, run.problem.target)
    return " ".join(filter(None, remarks)) or None


def _votes(judged: Sequence[StructureResults], study: pd.DataFrame | None) -> Chart:
    table = structure_table(judged)
    return Chart("votes", vote_bars(table, findings_of(judged, study)), HOW_TO_READ_VOTES, table)


def _figures(
    run: Run, judged: Sequence[StructureResults], study: pd.DataFrame | None
) -> list[Block]:
    table = structure_table(judged)
    if study is not None:
        table = table.join(study["drop"], "structure")
    table = table.reindex(columns=list(FIGURES)).dropna(axis=1, how="all")
    blocks: list[Block] = [Table("structures", table, FIGURES)]
    return [*blocks, _votes(judged, study)] if run.problem.task == "classification" else blocks


def _learned_weights(run: Run, judged: Sequence[StructureResults]) -> list[Block]:
    settings = run.problem.settings
    table = structure_table(judged)
    blocks: list[Block] = [
        Chart("shares", structure_bars(table), _about_weights(run, judged), table)
    ]
    epochs = run.epochs
    for column in epochs.columns.intersection(["weights", "shares"]):
        numbers = pd.DataFrame(epochs[column].tolist(), epochs["epoch"], settings.structures)
        curves = structure_curves(epochs, settings.structures, column)
        blocks.append(Chart(f"{column}-by-epoch", curves, numbers=numbers.reset_index()))
    return blocks


def _by_class(by_class: pd.DataFrame) -> list[Block]:
    panels = {"share": ("Share", ".0%"), "validation_drop": ("Score lost when taken out", ".3f")}
    blocks: list[Block] = []
    for key, panel in panels.items():
        table = by_class.pivot_table(key, "class", "structure", sort=False).head(MOST_CLASSES)
        if len(table):
            blocks.append(Chart(f"{key}-by-class", grouped_bars(table, *panel)))
    return [*blocks, caption(TAKING_OUT), Download("The numbers", "by-class", by_class)]


def _switched_off(run: Run, address: Address) -> list[Block]:
    off = choice(address, "off", "Structure to switch off", run.problem.settings.structures)
    without = run.tables["without"]
    answers = without["prediction"][without["structure"] == off.place].array
    both = run.tables["predictions"].assign(**{"without it": answers})
    changed = both[both["prediction"] != both["without it"]]
    changed = changed.drop(columns=["confidence", "evidence"], errors="ignore")
    has_labels = run.problem.task == "classification"
    return [
        off,
        Text(about_switching_off(off.value, changed, len(both), has_labels)),
        replace(rows_to_open(address, "changed", changed), caption=TAKING_OUT),
        *why_link(address, changed, "changed"),
        Download("Those that change", "changed", changed),
    ]
