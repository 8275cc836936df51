"""Several runs in one picture, and in one sentence."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..narration.glossary import METRICS
from ..wording import counted, listed, named
from .style import ACCENT, MUTED, PALETTE, colours, safe, styled, ticks

INTERVALS = (
    "The intervals cover the choice of test cases, not the luck of a seed; a study shows that."
)
SPREAD = (
    "Whiskers are the standard deviation over seeds. Variants are ranked by validation, but one "
    "with a * was tested on other cases, and stands apart."
)


def overlaid_curves(epochs: dict[str, pd.DataFrame], metric: str) -> go.Figure:
    figure = make_subplots(
        cols=2, subplot_titles=("Training loss", f"Validation {METRICS[metric][0]}")
    )
    for name, colour in colours(epochs).items():
        for place, column in enumerate(("loss", "score"), start=1):
            figure.add_scatter(
                x=epochs[name]["epoch"],
                y=epochs[name][column],
                mode="lines",
                line_color=colour,
                name=safe(name, 40),
                legendgroup=safe(name),
                showlegend=place == 1,
                row=1,
                col=place,
            )
    figure.update_xaxes(title_text="Epoch").update_annotations(font_size=14)
    return styled(figure, 360 + 10 * len(epochs))


def difference_plot(scores: pd.DataFrame, metric: str) -> go.Figure:
    paired = scores.dropna(subset="difference")
    gap = paired["difference"]
    errors = {"array": paired["high"] - gap, "arrayminus": gap - paired["low"], "color": MUTED}
    figure = go.Figure(_dots(gap, errors, "Difference", ACCENT)).add_vline(0, line_color=MUTED)
    figure.update_yaxes(**ticks(paired["run"], 40), range=[len(paired) - 0.5, -0.5])
    figure.update_xaxes(
        title_text=f"Test {METRICS[metric][0]} minus the first run's, with 95% intervals"
    )
    return styled(figure, 110 + 40 * len(paired))


def study_plot(summary: pd.DataFrame, metric: str) -> go.Figure:
    done, figure = summary[summary["runs"] > 0], go.Figure()
    names = done["variant"].where(done["comparable"], "* " + done["variant"])
    for part, colour, shift in (("validation", ACCENT, -0.15), ("test", PALETTE[1], 0.15)):
        errors = {"array": done[f"{part}_spread"].fillna(0), "color": colour}
        figure.add_trace(_dots(done[part], errors, part.capitalize(), colour).update(y0=shift))
    figure.update_yaxes(**ticks(names, 48), range=[len(done) - 0.5, -0.5])
    figure.update_xaxes(title_text=METRICS[metric][0])
    return styled(figure, 150 + 32 * len(done))


def about_comparison(scores: pd.DataFrame) -> str:
    phrases = {
        "better": "is better",
        "worse": "is worse",
        "within the noise": "differs only within the noise",
        "a different test set": "had a different test set, so their scores cannot be compared",
    }
    others = (
        f"{named(run)} {phrases[verdict]}"
        for run, verdict in scores[["run", "verdict"]].to_numpy()[1:]
    )
    return f"Against {named(scores['run'].iloc[0])}, {listed(others)}."


def about_study(summary: pd.DataFrame, metric: str) -> str:
    done = summary[(summary["runs"] > 0) & summary["comparable"]]
    failed = _about_missing_runs(summary)
    if done.empty:
        return f"No run has finished yet.{failed}"
    best = done.iloc[0]
    spread = f" ± {best['test_spread']:.3f}" if best["runs"] > 1 else ""
    score = f"{METRICS[metric][0]} {best['test']:.3f}{spread} in the test"
    if len(done) == 1:
        who = named(best["variant"]) if len(summary) > 1 else "the model"
        return f"Over {counted(best['runs'], 'seed')}, {who} scores {score}.{failed}"
    top = done.head(2)
    noise = 2 * (top["validation_spread"] ** 2 / top["runs"]).sum(skipna=False) ** 0.5
    lead = f"Its lead over {named(top['variant'].iloc[1])}"
    if pd.isna(noise):
        standing = "With one seed, there is no telling how much of its lead is luck."
    elif top["validation"].iloc[0] - top["validation"].iloc[1] <= noise:
        standing = f"{lead} is within the noise between seeds."
    else:
        standing = f"{lead} is more than twice its standard error."
    return f"{named(best['variant'])} validates best, and scores {score}. {standing}{failed}"


def _about_missing_runs(summary: pd.DataFrame) -> str:
    failed = int(summary["failed"].sum())
    said = f" {counted(failed, 'run')} failed." if failed else ""
    partial = summary[summary["runs"].between(1, summary["seeds"] - 1)]
    if len(partial) > 1:
        return f"{said} The means of {len(partial)} variants cover only some of their seeds."
    for variant, runs, seeds in partial[["variant", "runs", "seeds"]].to_numpy():
        said += f" The mean of {named(variant)} covers only {runs} of its {seeds} seeds."
    return said


def _dots(values: pd.Series, errors: dict[str, object], name: str, colour: str) -> go.Scatter:
    marker = {"color": colour, "size": 9}
    return go.Scatter(
        x=values, error_x=errors, mode="markers", marker=marker, name=name, hovertemplate="%{x:.4f}"
    )
