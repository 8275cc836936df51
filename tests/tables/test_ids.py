import pandas as pd
import pytest

from core.tables.ids import is_among

TEXTS = ["7", "07", "", "é", "É", None, "7"]


@pytest.mark.parametrize("holder", [pd.Series, pd.Index])
@pytest.mark.parametrize("others", [[], ["7", "é", "é", "8"], [""], [None, "07"]])
def test_texts_are_among_others_as_pandas_would_say(holder, others):
    texts = holder(TEXTS, dtype="str")
    others = holder(others, dtype="str")
    assert is_among(texts, others).tolist() == texts.isin(others).tolist()
    assert is_among(others, texts).tolist() == others.isin(texts).tolist()


def test_an_empty_index_of_no_type_holds_no_text():
    assert is_among(pd.Index(["0"]), pd.RangeIndex(0)).tolist() == [False]
    assert pd.Index([])[~is_among(pd.Index([]), pd.Index(["0"]))].empty
