"""A SQLite file is a folder of tables, and is only ever read."""

import gzip
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from core import InputError
from core.preparation import prepare
from core.recipes.data import ReadOptions
from core.tables import limits
from core.tables.files import expand, stem_of
from core.tables.guessing.recipe import holds_tables
from core.tables.notes import Notes
from core.tables.read import read_table
from core.tables.sqlite import database
from core.tables.table import ForeignKey
from core.workspace.drafting.corrections import first_guess
from core.workspace.drafting.inventory import unused_tables
from tests.helpers import from_files, from_recipe, history, sqlite_file, stored, write

pytestmark = pytest.mark.usefixtures("folder")
PLAYS = """
CREATE TABLE plays(user_id, track_id, time);
INSERT INTO plays VALUES ('u', 'b', 1700000060), ('u', 'a', 1700000000), ('v', 'a', 1700000120);
"""
ONE_MORE = "INSERT INTO plays VALUES ('u', 'c', 1700000180)"


def read(name, notes=None):
    return read_table(Path(), name, ReadOptions(), notes or Notes())


def files_here():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("name", ["a.sqlite", "a.db", "History", "a b#?%20.sqlite3"])
@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_database_is_read_whatever_its_name_and_nothing_is_left_or_changed(name, mode):
    before = {name: sqlite_file(f"PRAGMA journal_mode = {mode}; {PLAYS}")}
    prepared = from_files(before)
    assert (prepared.recipe.data.events, history(prepared, "u")) == (f"{name}/plays", ["a", "b"])
    assert files_here() == before


def test_changes_that_wait_in_the_log_are_read_in_place_in_a_zip_and_in_an_upload():
    with closing(sqlite3.connect("a.db", isolation_level=None)) as writer:
        writer.executescript(f"PRAGMA journal_mode = wal; {PLAYS}")
        assert len(read("a.db/plays").cells) == 3
        writer.execute(ONE_MORE)
        before = files_here()
        assert expand(Path(), ["."]) == ["a.db/plays"]
        assert len(read("a.db/plays").cells) == 4
        assert files_here() == before
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name, content in before.items():
            archive.writestr(name, content)
    assert expand(Path(), ["all.zip"]) == ["all.zip/a.db/plays"]
    assert len(read("all.zip/a.db/plays").cells) == 4
    dataset = stored(before)
    first_guess(dataset)
    assert history(prepare(dataset.recipe()), "u") == ["a", "b", "c"]
    assert unused_tables(dataset) == []
    with Path("a.db").open("rb") as newer:
        dataset.add([("a.db", newer)])
    assert list(dataset.files) == ["a.db"]


def test_a_gzipped_database_is_read():
    assert history(from_files({"a.db.gz": gzip.compress(sqlite_file(PLAYS))}), "v") == ["a"]


def test_declared_keys_come_with_the_table():
    script = """
    CREATE TABLE Orders(shop, No, PRIMARY KEY (No, shop));
    CREATE TABLE goods(id INTEGER PRIMARY KEY AUTOINCREMENT);
    CREATE TABLE lines(a, b, good REFERENCES GOODS(ID), lost REFERENCES gone(id),
        FOREIGN KEY (a, b) REFERENCES orders);
    INSERT INTO Orders VALUES (1, 2); INSERT INTO goods VALUES (3);
    INSERT INTO lines VALUES (2, 1, 3, 4);
    """
    write({"s.db": sqlite_file(script)})
    assert expand(Path(), ["s.db"]) == ["s.db/Orders", "s.db/goods", "s.db/lines"]
    assert read("s.db/orders").primary_key == ("No", "shop")
    assert read("s.db/lines").foreign_keys == (
        ForeignKey(("good",), "s.db/goods", ("id",)),
        ForeignKey(("a", "b"), "s.db/Orders", ("No", "shop")),
    )


@pytest.mark.parametrize(
    "table", ["Order Details", "select", 'a"b', "in/out", "dbo.pdf", "citation", "a*", "注文", ".x"]
)
def test_any_name_is_a_tables_name(table):
    name = database.identifier(table)
    write({"a.db": sqlite_file(f'CREATE TABLE {name}("a ""b"); INSERT INTO {name} VALUES (1)')})
    (member,) = expand(Path(), ["a.db"])
    assert holds_tables(member)
    assert stem_of(member) == table.replace("/", "%2F").replace("*", "%2A")
    assert read(member).cells.to_dict("list") == {'a "b': ["1"]}
    assert read(f"a.db/{table}").columns == ['a "b']


def test_cells_of_any_type_become_text_in_the_tables_own_order():
    script = f"""
    CREATE TABLE t(value, picture); CREATE INDEX sorted ON t(value, picture);
    INSERT INTO t VALUES (9007199254740993, zeroblob(9999)), (2.0, NULL), (0.5, NULL), (NULL, NULL),
        (x'{"41" * 16}', NULL), (CAST('mug' AS BLOB), NULL), (CAST(x'e9' AS TEXT), NULL),
        ('Total', NULL);
    """
    write({"a.db": sqlite_file(script)})
    notes = Notes()
    table = read("a.db/t", notes)
    expected = ["9007199254740993", "2", "0.5", "", "41" * 16, "mug", "\ufffd", "Total"]
    assert table["value"].tolist() == expected
    assert (set(table["picture"]), table.opaque) == ({""}, ("picture",))
    assert "binary data in 'picture'" in notes.remarks[0]
    assert "not UTF-8" in notes.warnings[0]


@pytest.mark.parametrize(
    "kinds", [("datetime",) * 2, ("julianday",) * 2, ("unixepoch",) * 2, ("unixepoch", "datetime")]
)
def test_dates_may_be_text_seconds_or_julian_days(kinds):
    script = f"""
    CREATE TABLE plays(user, item, played DATETIME);
    INSERT INTO plays VALUES ('u', 'b', {kinds[0]}('2024-03-02 10:00:01')),
        ('u', 'a', {kinds[1]}('2024-03-01 09:30:00'));
    """
    span = from_files({"a.db": sqlite_file(script)}).summary()["span"]
    assert span == ["2024-03-01T09:30:00", "2024-03-02T10:00:01"]


def test_views_are_read_by_name_but_not_guessed():
    views = """
    CREATE VIEW early AS SELECT * FROM plays WHERE time < 1700000050;
    CREATE VIEW broken AS SELECT * FROM gone;
    CREATE VIRTUAL TABLE search USING fts5(text);
    CREATE TABLE empty(a);
    """
    write({"a.db": sqlite_file(PLAYS + views)})
    assert expand(Path(), ["a.db"]) == ["a.db/plays"]
    everything = map(stem_of, expand(Path(), ["a.db"], with_views=True))
    assert list(everything) == ["broken", "early", "empty", "plays", "search"]
    assert history(from_recipe("[data]\nevents = 'a.db/early'"), "u") == ["a"]
    with pytest.raises(InputError, match=r"a\.db/broken: .*no such table"):
        read("a.db/broken")
    with pytest.raises(InputError, match="Did you mean 'plays'"):
        read("a.db/play")


@pytest.mark.parametrize(("limit", "value"), [("ROWS", 1000), ("VIEW_SECONDS", 0)])
def test_an_endless_view_is_refused(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    view = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    write({"a.db": sqlite_file(f"CREATE VIEW v AS {view}")})
    with pytest.raises(InputError, match="than the limit"):
        read("a.db/v")


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[:5000],
        lambda whole: whole[:50],
        lambda whole: b"",
        lambda whole: b"\xa7" * 16 + whole[16:],
        lambda whole: whole[:-4096] + b"\xff" * 4096,
    ],
)
def test_a_damaged_database_is_refused_and_stays_as_it_is(damage):
    script = PLAYS + "CREATE TABLE other(a); INSERT INTO other VALUES (1);"
    before = {"a.sqlite": damage(sqlite_file(script))}
    with pytest.raises(InputError, match=r"a\.sqlite: The database is damaged"):
        from_files(before)
    assert files_here() == before


def test_a_locked_database_is_refused_until_it_is_free(monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0)
    write({"a.db": sqlite_file(PLAYS)})
    with closing(sqlite3.connect("a.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match="locked by another program"):
            read("a.db/plays")
    assert len(read("a.db/plays").cells) == 3


def test_a_half_made_change_is_neither_read_nor_undone():
    write({"live/a.db": sqlite_file(PLAYS)})
    with closing(sqlite3.connect("live/a.db")) as writer:
        writer.execute("PRAGMA cache_size = 1")
        writer.executemany("INSERT INTO plays VALUES (?, 1, 1)", [["x" * 2000]] * 100)
        for path in Path("live").iterdir():
            shutil.copy(path, path.name)
    shutil.rmtree("live")
    before = files_here()
    with pytest.raises(InputError, match="stopped while it was writing"):
        read("a.db/plays")
    assert files_here() == before
    assert len(read_table(stored(before).files, "a.db/plays", ReadOptions(), Notes()).cells) == 3


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("a.sql", f"BEGIN TRANSACTION;{PLAYS}COMMIT;", "sqlite3 data.sqlite < dump.sql.*CSV"),
        ("a.db", f"/* two\nlines */{PLAYS}", "sqlite3 data.sqlite"),
        ("a.txt", f"-- MySQL dump\n/*!40101 SET NAMES utf8 */;{PLAYS}", "into MySQL.*CSV"),
        ("a.dump", "PGDMP\1\16\0", "into PostgreSQL"),
    ],
)
def test_a_dump_says_what_to_do_with_it(name, text, remedy):
    with pytest.raises(InputError, match=f"SQL dump.*{remedy}"):
        from_files({name: text})


def test_a_table_of_queries_is_no_dump_and_text_may_end_in_db():
    write({"a.db": 'set,query\n1,"\nCREATE TABLE t (a)"\n2,b\n'})
    assert read("a.db").columns == ["set", "query"]
