"""What a report says of a model of paths: what mattered, and a named example."""

from ..models.paths.explanations import PathExplainer
from ..models.paths.views import sentences as links
from ..models.paths.views.figures import reason_bars, weight_bars
from ..models.paths.views.steps import link_steps
from ..runs.run import Run
from .findings import how_it_works
from .page import Section


def findings(run: Run, explainer: PathExplainer) -> list[Section]:
    results, source = explainer.results, explainer.telling_source
    verdicts = [
        f"{one.structure} ({one.verdict}): {one.sentence}. {links.about_grounds(one)}"
        for one in results.structures
    ]
    said = [links.about_structures(results), links.READING_WEIGHTS]
    mattered = Section("What mattered", said, verdicts, [weight_bars(results)])
    if (likeliest := explainer.likeliest(source)).empty:
        return [mattered]
    reasons = explainer.reasons(source, likeliest.index[0])
    example = Section(
        "An example",
        [links.about_pair(explainer, reasons), links.READING_REASONS],
        figures=[reason_bars(explainer, reasons)],
        table=likeliest[["name", "score"]],
    )
    return [example, mattered, how_it_works(link_steps(explainer, source), "the example")]
