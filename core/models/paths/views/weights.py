"""What each structure of a model of paths is worth."""

from ....tasks.links.results import LinkResults
from ....views.address import Address
from ....views.blocks import Chart, Column, Folded, Table, Verdict, View
from ....views.sentences.glossary import METRICS
from ....views.sentences.structures import finding_of
from ....views.structures import beside_the_weights, diagram, verdict_card
from ..entry import Run
from ..workbench import LOWER_THAN_A_TEST
from . import sentences
from .figures import weight_bars, weight_table

FIGURES = {
    "sentence": Column("Structure"),
    "structure": Column("Letters"),
    "weight": Column("Weight", ".2f"),
    "coverage": Column("Joins", ".0%", "The share of the training links whose ends it joins."),
    "mrr": Column("Training MRR, alone", ".3g", f"{METRICS['mrr'][1]} {LOWER_THAN_A_TEST}"),
}


def weights_view(run: Run, address: Address) -> View:
    problem = run.problem
    results = run.results
    assert isinstance(results, LinkResults)
    headline = sentences.about_structures(results)
    table = weight_table(results)
    is_a_slide = address.get("part") == "verdicts"
    weights = Chart("weights", weight_bars(results, is_a_slide), sentences.READING_WEIGHTS, table)
    if is_a_slide:
        return View(headline, picture=weights)
    cards = []
    for place, one in enumerate(results.structures):
        verdict = Verdict(one.structure, finding_of(one.verdict, one.is_needed), one.sentence)
        drawing = diagram(problem.structures[place], problem.data, f"structure-{place}")
        cards.append(verdict_card(verdict, sentences.about_grounds(one), drawing))
    figures = Folded(
        "The figures behind the verdicts",
        lambda: [Table("structures", table[list(FIGURES)], FIGURES)],
    )
    return View(headline, picture=beside_the_weights([weights], cards), blocks=[figures])
