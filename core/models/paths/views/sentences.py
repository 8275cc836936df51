"""The sentences about a model of paths."""

from ....tasks.links.results import LinkResults, PathResults
from ....views.sentences.reasons import FOR_AND_AGAINST
from ....views.sentences.structures import about_findings, finding_of, in_lower_case
from ....wording import counted, named
from ..explanations import PathExplainer, Reasons

READING_WEIGHTS = (
    "The larger the weight, the more such paths raise a pair's score. Kinds of path that say much "
    "the same share their weight, so a small one need not be useless."
)
READING_REASONS = (
    f"{FOR_AND_AGAINST} A score means something only beside the other candidates' scores, and is "
    "no probability."
)


def about_structures(results: LinkResults) -> str:
    findings = [finding_of(one.verdict, one.is_needed) for one in results.structures]
    said = about_findings("To find missing links", findings)
    best = next(one for one in results.structures if one.structure == results.best_structure)
    if best.verdict != "useful":
        return said
    return f"{said} The best single one leads {in_lower_case(best.sentence)} ({best.structure})."


def about_grounds(one: PathResults) -> str:
    joins = f"Such paths join the ends of {one.coverage:.0%} of the known links."
    if one.is_needed:
        return f"Fitted without it, the model does clearly worse on links it has not seen. {joins}"
    if one.is_telling and one.weight <= 0:
        return "By itself it helps to find unseen links, but the model gives it no positive weight."
    if one.is_telling:
        return f"By itself it helps to find unseen links, but others can stand in for it. {joins}"
    if one.verdict == "unclear":
        return (
            "It helps on the links that the model learned from, but unseen ones do not confirm it."
        )
    return "No use was found for it: it says no more than how many links the far end has already."


def about_pair(explainer: PathExplainer, reasons: Reasons) -> str:
    source = named(explainer.sources["name"].iloc[reasons.source])
    target = named(explainer.choices["name"].iloc[reasons.target])
    kind = explainer.links.question.target
    place = f"number {reasons.rank:,} of {counted(reasons.candidates, f'possible {kind}')}"
    said = (
        f"{source} is linked to {target} already. Without that link, the model would rank it "
        f"{place}."
        if reasons.is_known
        else f"As a new link for {source}, the model ranks {target} {place}."
    )
    if reasons.tied:
        said += f" It shares that place with {counted(reasons.tied, f'other {kind}')}."
    paths = reasons.parts.iloc[:-1]
    if not paths["count"].any() and not reasons.parts["weight"].iloc[-1]:
        return f"{said} No path joins the two."
    if not paths["count"].any():
        return f"{said} No path joins the two, so only the {kind}'s number of links counts."
    if paths["contribution"].max() <= 0:
        return f"{said} No kind of path speaks for the link."
    strongest = int(paths["contribution"].abs().argmax())
    sentence = explainer.results.structures[strongest].sentence
    said += f" The paths that count most lead {in_lower_case(sentence)}."
    if paths["contribution"].iloc[strongest] < 0:
        said += " They count against the link."
    return said


def way_of(one: PathResults) -> str:
    """Its sentence without the ends, which are the same for all: "through a gene"."""
    return one.sentence.partition(", ")[2] or one.sentence


def about_degree(explainer: PathExplainer, reasons: Reasons) -> str:
    target = named(explainer.choices["name"].iloc[reasons.target], 40)
    degree = counted(int(reasons.parts["count"].iloc[-1]), "link")
    relation = named(explainer.links.question.relation.name, 30)
    return f"{target} has {degree} by {relation} already"
