"""What the registry asks of the model of paths."""

from typing import TYPE_CHECKING, Any

from ...data.networks.network import Network
from ...recipes.settings import PathSettings
from .explanations import PathExplainer
from .problem import PathProblem, parse_beside, split_links
from .problem import define_problem as define_problem
from .suggestions import appraise, suggest

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from .training import PathTraining

load_problem = PathProblem.from_tables
make_explainer = PathExplainer


def resolve_settings(network: Network, settings: PathSettings) -> PathSettings:
    """Both presets are the same."""
    return PathSettings.model_validate(settings.model_dump())


def make_trainable(problem: PathProblem, device: "torch.device") -> "PathTraining":
    from .training import PathTraining

    return PathTraining(problem, device)


def ablations(problem: PathProblem) -> dict[str, dict[str, Any]]:
    texts = problem.settings.structures
    rows: dict[str, dict[str, Any]] = {"No damping": {"damping": 0.0, "structures": texts}}
    for text in texts if len(texts) > 1 else []:
        rows[f"Without {text}"] = {"structures": [other for other in texts if other != text]}
    return rows


def search_space(settings: PathSettings) -> dict[str, list[Any]]:
    return {
        "damping": [settings.damping + step for step in (-0.2, -0.1, 0.1, 0.2, 0.3)],
        "weight_decay": [settings.weight_decay * times for times in (0.1, 10, 100)],
    }


def suggestions(network: Network, settings: PathSettings) -> "pd.DataFrame":
    """For the `suggest` command."""
    return suggest(split_links(network, settings))


def appraise_text(network: Network, settings: PathSettings, text: str) -> dict[str, Any]:
    """For the `structure` command."""
    counter = split_links(network, settings)
    return appraise(parse_beside(text, counter.links), counter)
