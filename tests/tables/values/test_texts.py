import numpy as np
import pandas as pd
import pytest

from core.data.features import encoding
from tests.helpers import from_files, from_recipe, history


@pytest.mark.parametrize(
    "texts",
    [
        ["黏土的颜色与水分", "粉砂的颜色与温度", "页岩层理和年代"],
        ["ねこのえほんです", "いぬのえほんかな", "サッカー入門講座"],
        ["หนังสือแมวน้อย", "หนังสือหมาใหญ่", "ฟุตบอลไทยลีก"],
    ],
)
def test_titles_without_spaces_are_text_and_those_that_share_words_are_alike(texts):
    rows = np.arange(3)
    values = pd.Series(texts, dtype="str")
    assert encoding.is_text(values, least_words=3)
    vectors = encoding.fit_words("paper", "title", rows, values, 3).apply(rows, values, 3).toarray()
    assert vectors[0] @ vectors[1] > 0.2
    assert vectors[0] @ vectors[2] == 0


def test_pairs_of_characters_become_word_nodes_beside_spaced_words(folder):
    recipe = "[[data.tables]]\nfile = 'p.csv'\nnodes = { id = 'paper' }\nwords = { title = 'term' }"
    prepared = from_recipe(recipe, {"p.csv": "id,title\np1,黏土颜色\np2,颜色GPU和\n"})
    assert set(prepared.data.nodes["term"]["id"]) == {"黏土", "土颜", "颜色", "gpu", "和"}


@pytest.mark.parametrize(
    "header", ["商品名称,商品编号,下单时间,用户ID", "商品名,商品コード,購入日時,顧客番号"]
)
def test_chinese_and_japanese_column_names_give_the_roles(folder, header):
    prepared = from_files({"e.csv": f"{header}\n茶,b,2024-01-02,u\n米,a,2024-01-01,u\n"})
    assert history(prepared, "u") == ["a", "b"]
    assert sorted(prepared.data.items["name"]) == ["米", "茶"]
