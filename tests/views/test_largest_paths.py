from unittest.mock import MagicMock

import pandas as pd

from core.models.paths.views.sentences import about_pair


def test_the_paths_that_count_most_may_count_against():
    explainer = MagicMock(sources=pd.DataFrame({"name": ["a"]}))
    explainer.choices = pd.DataFrame({"name": ["b"]})
    explainer.links.question.target = "gene"
    explainer.results.structures = [MagicMock(sentence="Up"), MagicMock(sentence="Down")]
    parts = pd.DataFrame({"count": [1, 1, 1], "contribution": [0.1, -0.9, 0.2]})
    reasons = MagicMock(
        source=0, target=0, rank=1, candidates=2, is_known=False, parts=parts, tied=0
    )
    assert about_pair(explainer, reasons).endswith("lead down. They count against the link.")
