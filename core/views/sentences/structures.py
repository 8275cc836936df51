"""Sentences about structures: what they mean, and which are needed."""

from collections.abc import Mapping, Sequence

from ...analysis.results import Verdict
from ...wording import counted, listed

NEEDED = "needed"
INFORMATIVE = "carries information"
SPARE = "carries information, not clearly needed"
NOISE = "no better than noise"
UNCLEAR = "unclear"
# Of one structure, and of several.
FINDINGS = {
    NEEDED: ("is needed", "are needed"),
    INFORMATIVE: ("carries information", "carry information"),
    SPARE: (
        "carries information but is not clearly needed",
        "carry information but are not clearly needed",
    ),
    NOISE: ("is no better than noise", "are no better than noise"),
    UNCLEAR: ("cannot be judged", "cannot be judged"),
}


def finding_of(verdict: Verdict | None, is_needed: bool | None) -> str:
    """`is_needed` is None until the model has been trained without the structure."""
    if is_needed:
        return NEEDED
    if verdict == "useful":
        return INFORMATIVE if is_needed is None else SPARE
    return NOISE if verdict == "noise" else UNCLEAR


def about_findings(purpose: str, findings: Sequence[str]) -> str:
    said = []
    for finding, (of_one, of_several) in FINDINGS.items():
        count = findings.count(finding)
        if count == len(findings):
            said.append(f"{'each' if count > 1 else 'it'} {of_one}")
        elif count:
            said.append(f"{count} {of_several if count > 1 else of_one}")
    kinds = counted(len(findings), "kind")
    return f"{purpose}, the model has {kinds} of connection: {listed(said)}."


def in_lower_case(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def meanings(sentences: Mapping[str, str]) -> list[str]:
    return [f"{text}: {sentence}." for text, sentence in sentences.items() if sentence]
