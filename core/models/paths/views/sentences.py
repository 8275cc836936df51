"""The sentences about a model of paths."""

from ....tasks.links.results import LinkResults, PathResults
from ....views.sentences.reasons import FOR_AND_AGAINST
from ....wording import counted, named
from ..explanations import PathExplainer, Reasons

READING_WEIGHTS = (
    "A positive weight raises the score of a pair that has many such paths. Structures that say "
    "much the same share their weight, so a small one need not mean that a structure is useless. "
    "A weight of 0 means that the model does not use the term."
)
READING_REASONS = (
    f"{FOR_AND_AGAINST} A score means something only beside the other candidates' scores, and is "
    "no probability."
)


def about_structures(results: LinkResults) -> str:
    useful = [one for one in results.structures if one.verdict == "useful"]
    kinds = counted(len(results.structures), "kind") + " of connection"
    if not useful:
        return f"The model used {kinds}, but none clearly helps to find links that it has not seen."
    best = next(one for one in results.structures if one.structure == results.best_structure)
    return (
        f"The model used {kinds}, and {len(useful)} clearly {'help' if useful[1:] else 'helps'} to "
        f"find links that it has not seen. The best single one is {best.structure}, which leads "
        f"{best.sentence[0].lower()}{best.sentence[1:]}."
    )


def about_grounds(one: PathResults) -> str:
    if one.is_needed:
        return "Without it, the model finds the validation links clearly less probable."
    if one.is_telling and one.weight <= 0:
        return "By itself it helps on the validation links, but it has no positive weight."
    if one.is_telling:
        return "By itself it helps on the validation links, but the others can stand in for it."
    if one.verdict == "unclear":
        return "It helps on the training links, but the validation links do not confirm that."
    return "It adds nothing to the degree, on the training links or on the validation links."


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
    said += f" The paths that count most lead {sentence[0].lower()}{sentence[1:]}."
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
