"""Reading a figure as the browser gets it."""

import base64
import json

import numpy as np
import plotly.graph_objects as go


def unpacked(part):
    if "bdata" not in part:
        return part
    numbers = np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"])
    return numbers.reshape([int(size) for size in part.get("shape", "-1").split(",")])


def received(figure):
    return json.loads(figure.to_json(), object_hook=unpacked)


def validated(figure):
    """Raises if Plotly knows no such key or value."""
    return go.Figure(received(figure))
