from core.recipes.data import ReadOptions
from core.tables import remembering
from core.tables.notes import Notes
from tests.helpers import stored


def test_an_upload_is_read_once_with_its_notes_until_memory_is_short(monkeypatch):
    files = stored({"a.csv": "1,2\n3,4\n", "b.csv": "5,6\n7,8\n"}).files
    reads = []
    read_files = remembering.read_files
    monkeypatch.setattr(
        remembering, "read_files", lambda *given: reads.append(given[1]) or read_files(*given)
    )

    def read(name, **options):
        notes = Notes()
        return remembering.read_once(files, name, ReadOptions(**options), notes), notes

    first, notes = read("a.csv")
    first.conventions["x"] = "changed"
    first.cells.iloc[0, 0] = "changed"
    second, again = read("a.csv")
    assert (reads, second.conventions, second.cells.iloc[0, 0]) == (["a.csv"], {}, "1")
    assert "no header" in again.remarks[0]
    assert again == notes
    assert read("a.csv", header=True)[0].columns == ["1", "2"]

    monkeypatch.setattr(remembering, "MOST_BYTES", second.cells.memory_usage().sum())
    for name in ("b.csv", "b.csv", "a.csv"):
        read(name)
    assert reads[2:] == ["b.csv", "a.csv"]


def test_a_file_on_disk_is_read_anew(tmp_path):
    for cell in ("x", "y"):
        (tmp_path / "a.csv").write_text(f"name,size\n{cell},1\n")
        origin = {"a.csv": tmp_path / "a.csv"}
        assert remembering.read_once(origin, "a.csv", ReadOptions(), Notes())["name"].item() == cell
