"""The files of `assets/` that a page needs to play slides, beside the libraries."""

SCRIPTS = (
    "library.js",
    "text.js",
    "dots.js",
    "draw.js",
    "networks/drawing.js",
    "networks/fitting.js",
    "networks/labels.js",
    "networks/boxes.js",
    "numbers.js",
    "matrices.js",
    "story.js",
    "steps.js",
    "talk/slide.js",
    "talk/stage.js",
)
STYLES = ("steps.css", "talk/slide.css", "talk/stage.css")
