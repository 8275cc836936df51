from core.fixes import Fix
from core.tables.notes import Notes
from core.views.sentences.notes import decisions, remarks
from tests.data.networks.racing import RESULTS, racing


def test_notes_are_joined_only_if_nothing_is_lost():
    notes = Notes()
    for file, rows in (("a.csv", 2), ("my b.csv", 2), ("c.csv", 3)):
        notes.add(f"{file}: dropped {rows} rows.")
        notes.warn(f"The films' column '{file}' is odd.", Fix.of("Mend it", file, value=1))
    assert remarks(notes) == [
        "a.csv: dropped 2 rows. The same goes for my b.csv.",
        "c.csv: dropped 3 rows.",
    ]
    (joined,) = decisions(notes)
    assert joined.sentence.endswith("is odd. The same goes for 'my b.csv' and 'c.csv'.")
    (fix,) = joined.fixes
    assert (fix.label, len(fix.edits)) == ("Mend it (all 3)", 3)


def test_a_leak_comes_before_a_link_and_that_before_an_idle_rule(folder):
    rows = "".join(f"{n},{n % 3 + 1},{n + 50},{n % 2},{n % 2}\n" for n in range(40))
    roles = {"label": "statusId", "features": ["grid"], "where": [["grid", ">=", 0]]}
    notes = racing({"results.csv": RESULTS + rows}, results=roles).notes
    said = [one.sentence for one in decisions(notes)]
    assert said != notes.warnings
    assert "gives away" in said[0]
    assert "hardly match" in said[1]
    assert "does nothing" in said[-1]
