"""The files of `assets/` that a page needs to play slides, beside the libraries."""

from ..views.libraries import PICTURES

SCRIPTS = ("library.js", *PICTURES, "talk/slide.js", "talk/stage.js")
STYLES = ("steps/steps.css", "talk/slide.css", "talk/stage.css")
