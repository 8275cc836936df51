"""Distances are in Björn Ottosson's Oklab, where 0.02 is just noticeable."""

from itertools import combinations

import numpy as np
import pytest

from core.views.figures.style import MUTED, PALETTE

BROWN = PALETTE[6]
# Machado, Oliveira and Fernandes (2009), at full severity, in linear RGB.
EYES = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def linear(colour):
    shares = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def seen(colour, eye="usual"):
    return TO_OKLAB @ np.cbrt(TO_CONES @ (EYES[eye] @ linear(colour)).clip(0, 1))


@pytest.mark.parametrize("eye", EYES)
def test_every_eye_tells_the_colours_apart(eye):
    for one, other in combinations([*PALETTE, MUTED], 2):
        distance = np.linalg.norm(seen(one, eye) - seen(other, eye))
        assert distance > (0.12 if eye == "usual" else 0.07), (one, other)


def test_no_two_colours_are_shades_of_one():
    for one, other in combinations(PALETTE, 2):
        turn = np.angle(complex(*seen(one)[1:]) / complex(*seen(other)[1:]), deg=True)
        # Brown has no hue of its own: it is a red or an orange with much less light.
        is_brown = other == BROWN and seen(one)[0] - seen(other)[0] > 0.15
        assert abs(turn) > 28 or is_brown, (one, other)


@pytest.mark.parametrize("background", ["#FFFFFF", "#10171F"])
def test_every_colour_stands_out_from_both_themes(background):
    for colour in PALETTE:
        assert np.linalg.norm(seen(colour) - seen(background)) > 0.22, colour
