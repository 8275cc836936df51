import pytest

from core.wording import plural


@pytest.mark.parametrize(
    ("noun", "several"),
    [
        ("diagnosis", "diagnoses"),
        ("people", "people"),
        ("Person", "People"),
        ("movies", "movies"),
        ("class", "classes"),
        ("category", "categories"),
        ("warm-up epoch", "warm-up epochs"),
        ("side_effect", "side_effects"),
        ("SalesPerson", "SalesPeople"),
        ("système", "systèmes"),
        ("URL", "URLs"),
        ("电影", "电影"),
        ("", ""),
    ],
)
def test_a_types_name_gets_its_english_plural(noun, several):
    assert plural(noun) == several
