import errno
import hashlib
import socket
from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import requests

from core import InputError, load_recipe
from core.preparation import prepare
from core.workspace import downloads
from core.workspace.datasets import list_datasets
from core.workspace.downloads import DOWNLOADS
from core.workspace.drafting.corrections import first_guess, switch_model, switch_task
from core.workspace.samples import SAMPLES
from sample_data import make_bibliography
from tests import helpers
from tests.helpers import stored
from tests.tables.formats.test_reading import archive

EVENTS = "user;item\r\nZoë;a\r\nZoë;b\r\n".encode("cp1252")


def test_uploads_are_kept_byte_for_byte_under_their_hash_with_their_choices():
    dataset = stored({"e.csv": EVENTS})
    assert dataset.files["e.csv"].read_bytes() == EVENTS
    assert dataset.files["e.csv"].name == hashlib.sha256(EVENTS).hexdigest()
    dataset.save({"title": "Mine"})
    assert stored({"e.csv": EVENTS}).title == "Mine"
    assert len(list_datasets()[0]) == 1


def test_replacing_a_file_never_changes_what_the_first_upload_gives():
    dataset = stored({"e.csv": EVENTS})
    dataset.add([("e.csv", BytesIO(b"new"))])
    assert stored({"e.csv": EVENTS}).files["e.csv"].read_bytes() == EVENTS
    assert dataset.files["e.csv"].read_bytes() == b"new"


def test_switching_the_model_and_back_loses_no_choice():
    dataset = stored({"e.csv": EVENTS})
    first_guess(dataset)
    chosen = dataset.draft() | {"settings": {"epochs": 7}}
    dataset.save(chosen)
    switch_model(dataset, "haegnn")
    assert prepare(dataset.recipe()).summary()["edges"] == 2
    switch_model(dataset, "sasrec")
    assert dataset.draft() == chosen


def test_models_of_one_task_share_the_settings_that_both_have():
    dataset = stored({"e.csv": EVENTS})
    first_guess(dataset)
    dataset.save(dataset.draft() | {"settings": {"epochs": 7, "heads": 2, "seed": 3}})
    switch_model(dataset, "gru4rec")
    assert dataset.draft()["settings"] == {"epochs": 7, "seed": 3}
    dataset.save(dataset.draft() | {"settings": {"epochs": 9, "layers": 2}})
    switch_model(dataset, "fpmc")
    switch_model(dataset, "sasrec")
    assert dataset.draft()["settings"] == {"epochs": 9, "heads": 2}
    switch_model(dataset, "gru4rec")
    assert dataset.draft()["settings"] == {"epochs": 9, "layers": 2}


def test_back_at_a_task_its_latest_model_returns():
    dataset = stored({"e.csv": EVENTS})
    first_guess(dataset)
    for model in ("gru4rec", "fpmc", "sasrec", "gru4rec"):
        switch_model(dataset, model)
    switch_task(dataset, "haegnn")
    assert dataset.draft()["model"] == "haegnn"
    switch_task(dataset, "sasrec")
    assert dataset.draft()["model"] == "gru4rec"


def test_a_recipe_in_an_archive_is_used():
    recipe = 'model = "sasrec"\n[data]\nevents = "e.csv"\nuser = "item"\nitem = "user"'
    dataset = stored({"all.zip": archive({"in/r.toml": recipe, "in/e.csv": EVENTS})})
    first_guess(dataset)
    assert prepare(dataset.recipe()).summary()["users"] == 2


def test_no_name_in_an_upload_leads_outside_it(tmp_path, workspace):
    (tmp_path / "secret.csv").write_bytes(EVENTS)
    members = {"../../escaped.csv": EVENTS, str(tmp_path / "absolute.csv"): EVENTS, "e.csv": EVENTS}
    dataset = stored({"a.zip": archive(members), str(tmp_path / "named.csv"): EVENTS})
    first_guess(dataset)
    assert prepare(dataset.recipe()).summary()["events"] == 2
    assert {path.name for path in tmp_path.rglob("*.csv")} == {"secret.csv"}
    for name in (str(tmp_path / "secret.csv"), "../../secret.csv", "a.zip/../../../secret.csv"):
        dataset.save({"model": "sasrec", "data": {"events": name}})
        with pytest.raises(InputError, match=r"not part of the upload|one file of this archive"):
            prepare(dataset.recipe())


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path)
def test_a_sample_is_read_without_a_warning_and_states_its_terms(sample):
    assert prepare(sample.as_dataset().recipe()).notes.warnings == []
    assert "licence" in sample.terms


def test_the_samples_are_small_and_the_synthetic_one_comes_from_its_generator():
    files = [path for path in helpers.SAMPLES.rglob("*.*") if path.suffix not in (".py", ".pyc")]
    files = [path for path in files if path.parent.parent.name != "finished"]
    assert sum(path.stat().st_size for path in files) < 3_000_000
    for name, table in make_bibliography.generate().items():
        kept = (helpers.SAMPLES / "bibliography" / f"{name}.csv").read_text()
        assert kept == table.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("download", DOWNLOADS, ids=lambda download: download.title)
def test_a_download_brings_the_files_that_its_recipe_names(download):
    assert set(load_recipe(download.recipe).file_names()) == set(download.files)


def rows(row):
    return "".join(row(n) + "\n" for n in range(12))


SHAPES = {
    "author_label.txt": rows(lambda n: f"{n}\t{n % 4}\tJos\xe9 {n}"),
    "paper_author.txt": rows(lambda n: f"{n}\t{n}"),
    "paper_conf.txt": rows(lambda n: f"{n}\t{n % 3}"),
    "paper_term.txt": rows(lambda n: f"{n}\t{n % 4}"),
    "paper.txt": rows(lambda n: f'{n}\tOn "mining" {n}.'),
    "conf.txt": rows(lambda n: f"{n}\tCONF{n}"),
    "term.txt": rows(lambda n: f"{n}\tterm{n}"),
    "movie_metadata.csv": "movie_title,director_name,actor_1_name,actor_2_name,actor_3_name,"
    "genres,plot_keywords\n"
    + rows(
        lambda n: (
            f"Film {n},D{n % 3},A{n % 4},B{n % 2},,"
            f"{'Action|Drama' if n % 2 else 'Comedy|War|Drama'},k{n % 3}|k9"
        )
    ),
    "Beauty.txt": rows(lambda n: f"{n} 1 2 3" + " 4" * (n % 3)),
}


class TestDownloading:
    content = b"".join(b"%d 1 2 3%s\n" % (n, b" 4" * (n % 3)) for n in range(20_000))
    files = (("Beauty.txt", (len(content), hashlib.sha256(content).hexdigest())),)
    download = replace(DOWNLOADS[2], folder="here", files=dict(files))

    @pytest.fixture(autouse=True)
    def without_pauses(self, monkeypatch):
        monkeypatch.setattr(downloads, "PAUSES_SECONDS", (0, 0))

    @pytest.fixture
    def served(self, tmp_path, monkeypatch):
        (tmp_path / "here").mkdir()
        with helpers.serving(tmp_path) as address:
            monkeypatch.setenv("PATHLENS_MIRROR", address)
            yield tmp_path / "here" / "Beauty.txt"

    def test_it_reports_progress_and_ends_as_a_data_set(self, served):
        served.write_bytes(self.content)
        shares = []
        dataset = self.download.fetch(shares.append)
        assert 0 < shares[0] < shares[-1] == 1
        assert shares == sorted(shares)
        assert prepare(dataset.recipe()).summary()["users"] == 20_000

    @pytest.mark.parametrize(("content", "expected"), [(b"other", "checksum"), (None, "404")])
    def test_a_wrong_or_missing_file_stores_nothing(self, served, workspace, content, expected):
        if content:
            served.write_bytes(content)
        with pytest.raises(InputError, match=expected):
            self.download.fetch()
        assert [path for path in workspace.rglob("*") if path.is_file()] == []

    def test_a_file_that_arrives_broken_is_fetched_again(self, served, monkeypatch):
        served.write_bytes(b"half")
        monkeypatch.setattr(
            downloads, "time", SimpleNamespace(sleep=lambda _: served.write_bytes(self.content))
        )
        assert self.download.fetch().files["Beauty.txt"].read_bytes() == self.content

    @pytest.mark.parametrize(
        ("error", "said"),
        [
            (requests.exceptions.ProxyError(), "proxy"),
            (requests.exceptions.SSLError(), "certificate"),
            (OSError(errno.ENOSPC, "No space left on device"), "space"),
        ],
    )
    def test_other_failures_are_not_called_being_offline(self, monkeypatch, error, said):
        monkeypatch.setattr(requests, "get", Mock(side_effect=error))
        with pytest.raises(InputError, match=said) as refusal:
            self.download.fetch()
        assert "offline" not in str(refusal.value)

    @pytest.mark.parametrize(("place", "things"), [(0, "author"), (1, "movie"), (2, None)])
    def test_each_real_recipe_reads_files_of_its_sources_shape(self, served, place, things):
        files = {name: SHAPES[name].encode("latin-1") for name in DOWNLOADS[place].files}
        for name, content in files.items():
            served.with_name(name).write_bytes(content)
        known = {name: (len(one), hashlib.sha256(one).hexdigest()) for name, one in files.items()}
        dataset = replace(DOWNLOADS[place], folder="here", files=known).fetch()
        summary = prepare(dataset.recipe()).summary()
        assert (summary["nodes"][things] if things else summary["users"]) == 12

    def test_offline_is_said_plainly(self, monkeypatch):
        with socket.socket() as unanswered:
            unanswered.bind(("127.0.0.1", 0))
            monkeypatch.setenv("PATHLENS_MIRROR", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
            with pytest.raises(InputError, match="offline"):
                self.download.fetch()
