import numpy as np
import pandas as pd
import pytest

from core.analysis.evaluation import Scored, compare_methods

QUESTIONS = pd.DataFrame({"id": list("abcd")})


def scored(*right):
    return Scored.from_cases({"accuracy": np.array(right)}, "accuracy")


def test_the_model_alone_is_no_baseline_however_good():
    test = {
        "model": scored(1, 1, 1, 0),
        "alone": scored(1, 1, 1, 1),
        "never": scored(0, 0, 0, 0),
        "twin": scored(1, 1, 1, 0),
    }
    summary = compare_methods(test, scored(1, 0), QUESTIONS).summary
    assert summary["validation"] == {"accuracy": 0.5}
    assert summary["test"] == {"accuracy": 0.75}
    assert summary["alone"] == {"accuracy": 1}
    assert summary["baselines"] == {"never": {"accuracy": 0}, "twin": {"accuracy": 0.75}}
    assert summary["best_baseline"] == "twin"
    assert summary["leads"].keys() == {"never", "twin"}
    assert summary["leads"]["twin"] == pytest.approx([0, 0])


def test_a_test_set_is_named_by_its_questions_in_any_order():
    test = {"model": scored(1, 1, 1, 0), "never": scored(0, 0, 0, 0)}

    def name(questions):
        return compare_methods(test, scored(1), questions).summary["test_set"]

    assert name(QUESTIONS) == name(QUESTIONS[::-1])
    assert name(QUESTIONS) != name(QUESTIONS.replace("d", "e"))
