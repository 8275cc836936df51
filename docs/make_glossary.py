"""Write docs/glossary.md from the app's own tooltips: `python -m docs.make_glossary`."""

from pathlib import Path

from core.views.sentences.glossary import METRICS, TERMS

PAGE = Path(__file__).with_name("glossary.md")


def page() -> str:
    terms = "".join(f"| {term} | {meaning} |\n" for term, meaning in TERMS.items())
    metrics = "".join(
        f"| {name} | `{key}` | {meaning} |\n" for key, (name, meaning) in METRICS.items()
    )
    return (
        "# Glossary\n\nThe app's tooltips use the same words.\n\n"
        f"## Terms\n\n| Term | Meaning |\n|---|---|\n{terms}\n"
        f"## Metrics\n\n| Metric | Key | Meaning |\n|---|---|---|\n{metrics}"
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
