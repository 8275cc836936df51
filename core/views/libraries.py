"""The browser's libraries: ours in `assets/`, and others that come from their Python packages."""

from importlib.util import find_spec
from pathlib import Path

CHARTS = ("charts/dots.js", "charts/draw.js")
NETWORKS = ("networks/drawing.js", "networks/fitting.js", "networks/labels.js", "networks/boxes.js")
STEPS = ("steps/numbers.js", "steps/matrices.js", "steps/story.js", "steps/steps.js")
PICTURES = ("text.js", *CHARTS, *NETWORKS, *STEPS)
LIBRARIES = {
    "plotly.js": ("plotly", "package_data/plotly.min.js"),
    "vis-network.js": ("pyvis", "lib/vis-9.1.2/vis-network.min.js"),
}


def library_file(name: str) -> Path:
    """Found without importing the package."""
    package, inner = LIBRARIES[name]
    spec = find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parent / inner
