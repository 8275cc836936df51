"""What each structure of a model of paths is worth."""

from ....tasks.links.results import LinkResults
from ....views.address import Address
from ....views.blocks import Chart, Number, Verdict, View
from ....views.sentences.glossary import METRICS
from ....views.structures import diagram, verdict_card
from ..entry import Run
from ..workbench import LOWER_THAN_A_TEST
from . import sentences
from .figures import weight_bars, weight_table

JOINS = "The share of the training links whose ends it joins."


def weights_view(run: Run, address: Address) -> View:
    problem = run.problem
    results = run.results
    assert isinstance(results, LinkResults)
    about_mrr = f"{METRICS['mrr'][1]} {LOWER_THAN_A_TEST}"
    cards = []
    for place, one in enumerate(results.structures):
        numbers = [
            Number("Weight", f"{one.weight:z.2f}"),
            Number("Joins", f"{one.coverage:.0%}", JOINS),
            Number("Training MRR, alone", f"{one.mrr:.2f}", about_mrr),
        ]
        verdict = Verdict(one.structure, one.verdict, one.sentence)
        drawing = diagram(problem.structures[place], problem.data, f"structure-{place}")
        cards.append(verdict_card(verdict, sentences.about_grounds(one), drawing, numbers))
    picture = Chart(
        "weights", weight_bars(results), sentences.READING_WEIGHTS, weight_table(results)
    )
    return View(sentences.about_structures(results), picture=picture, blocks=cards)
