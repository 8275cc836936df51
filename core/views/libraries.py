"""The browser's libraries. Each comes from its Python package, so that none is fetched."""

from importlib.util import find_spec
from pathlib import Path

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
