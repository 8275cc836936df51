"""How much a model's attention matters."""

from ...wording import counted

LITTLE_CHANGE = 0.1


def about_even_attention(changes: float) -> str:
    count = round(100 * changes)
    how_many = f"{counted(count, 'answer')} in 100" if count else "fewer than 1 answer in 100"
    said = (
        f"If the model spread its attention evenly, {how_many if changes else 'no answer'} would "
        f"change."
    )
    little = " So where the model looks says little about why it answers as it does."
    return said + little * (changes < LITTLE_CHANGE)
