"""The words of a text, also in scripts that put no spaces between them."""

import re

import pandas as pd

# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff]"
# Python counts the vowel signs of Thai as no part of a word.
WORD = rf"{UNSPACED}+|\b\w\w+\b"


def with_spaces(texts: pd.Series) -> pd.Series:
    """Each two neighbouring characters of such a script become a word."""
    is_unspaced = texts.str.contains(UNSPACED)
    if not is_unspaced.any():
        return texts
    spaced = texts[is_unspaced].str.replace(f"{UNSPACED}+", _as_pairs, regex=True)
    texts = texts.copy()
    texts[is_unspaced.to_numpy()] = spaced.array
    return texts


def _as_pairs(found: re.Match[str]) -> str:
    run = found[0]
    return f" {' '.join(run[n : n + 2] for n in range(max(len(run) - 1, 1)))} "


def joined_texts(parts: list[pd.Series], mark: str = " ") -> pd.Series:
    """Row by row, the parts that are not blank."""
    whole = parts[0]
    for part in parts[1:]:
        has_both = (whole != "") & (part != "")
        whole = whole.mask(has_both, whole + mark) + part
    return whole
