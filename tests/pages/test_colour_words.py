import re

from tests.helpers import ROOT

BRIGHTNESS = re.compile(r"\b(dark|light|pal|bright)(er|est)\b", re.IGNORECASE)


def test_no_sentence_reads_a_picture_by_its_brightness():
    """Shades fade into the page, so what is darker in one theme is lighter in the other."""
    patterns = ["pages/**/*.py", "core/**/*.py", "assets/*.js", "assets/*.html"]
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    assert files
    assert [file.name for file in files if BRIGHTNESS.search(file.read_text("utf-8"))] == []
