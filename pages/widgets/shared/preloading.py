"""Importing the slow libraries while the browser opens and the first screen is read."""

import threading
from importlib import import_module

# The core's own modules are left to the screens: two threads in one import cycle can deadlock.
# Torch comes last, since only some screens need it.
LIBRARIES = (
    "pandas",
    "pyarrow.parquet",
    "scipy.sparse",
    "scipy.optimize",
    "plotly.subplots",
    "torch",
)


def preload() -> None:
    threading.Thread(target=lambda: list(map(import_module, LIBRARIES)), daemon=True).start()
