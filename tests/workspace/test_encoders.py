import hashlib
import http.server
import json
import threading

import pytest

from core.errors import InputError
from core.learning import stages
from core.runs.api import new_run
from core.workspace.encoders import finding, hub
from core.workspace.encoders.encoder import Encoder
from core.workspace.storage import workspace
from tests.encoders import encoder_folder, plots_recipe
from tests.helpers import answer, files_in, free_port

COMMIT = "a" * 40


@pytest.fixture
def tiny(tmp_path):
    return encoder_folder(tmp_path / "tiny")


@pytest.fixture
def point_at(tmp_path, monkeypatch):
    """Give the client an empty cache, and another address for the hub."""
    hub.client()
    from huggingface_hub import constants

    def point(port):
        address = f"http://127.0.0.1:{port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)

    return point


@pytest.fixture
def requests(tiny, point_at, monkeypatch):
    """What a hub is asked that has the tiny encoder as us/tiny."""
    asked = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.command, self.path, dict(self.headers)))
            files = {path.as_posix(): content for path, content in files_in(tiny).items()}
            content = files.get(self.path.partition("/resolve/main/")[2])
            if self.path.startswith("/api/models/us/tiny"):
                listed = [{"rfilename": name} for name in files]
                content = json.dumps({"id": "us/tiny", "siblings": listed}).encode()
            self.send_response(404 if content is None else 200)
            content = content or b""
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

    monkeypatch.setenv("HF_TOKEN", "made-up")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        point_at(server.server_port)
        yield asked
        server.shutdown()


def change(path, edit):
    content = json.loads(path.read_text()) if path.exists() else {}
    edit(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("file", "edit"),
    [
        ("modules.json", lambda listed: listed[1].update(type="own_code.Pooling")),
        ("modules.json", lambda listed: listed[1].update(type="sentence_transformers.util.Dense")),
        ("config.json", lambda given: given.update(auto_map={"AutoModel": "own_code.Model"})),
        ("config.json", lambda given: given.update(_attn_implementation="someone/kernel")),
        ("tokenizer_config.json", lambda given: given.update(auto_map=["own_code.Tokenizer"])),
        ("1_Pooling/config.json", lambda given: given.update(activation_function="own_code.Act")),
        ("sentence_bert_config.json", lambda c: c.update(model_args={"weights_only": False})),
        ("model.safetensors.index.json", lambda given: given.update(weight_map={"a": "a.bin"})),
    ],
)
def test_an_encoder_that_asks_for_code_is_refused_before_a_run_is_made(tiny, tmp_path, file, edit):
    change(tiny / file, edit)
    with pytest.raises(InputError, match=f"{file.split('/')[-1]}.*never runs a model's own code"):
        new_run(plots_recipe(tmp_path, "text_model=tiny"), tmp_path / "run", "cpu")
    assert not (tmp_path / "run").exists()


def test_pickles_other_folders_and_damage_are_named(tiny):
    with pytest.raises(InputError, match="no folder on this computer"):
        finding.fetched(str(tiny / "missing"))
    with pytest.raises(InputError, match="is no sentence encoder"):
        finding.fetched(str(tiny / "1_Pooling"))
    (tiny / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="does not work as a sentence encoder"):
        Encoder(str(tiny), finding.fetched)(["a text"])
    (tiny / "model.safetensors").rename(tiny / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"are a pickle \(pytorch_model.bin\)"):
        finding.fetched(str(tiny))
    change(tiny / "modules.json", lambda listed: listed[1].update(path="../elsewhere"))
    with pytest.raises(InputError, match="leads out of its folder"):
        finding.fetched(str(tiny))


def test_a_folder_that_the_library_saves_today_is_taken(tiny, tmp_path):
    encoder = Encoder(str(tiny), finding.fetched)
    encoder._model.save(str(tmp_path / "saved"), create_model_card=False)
    saved = Encoder(str(tmp_path / "saved"), finding.fetched)
    assert saved(["drama1", ""]) == pytest.approx(encoder(["drama1", ""]))


def test_a_damaged_cache_only_costs_time(tiny):
    before = Encoder(str(tiny), finding.fetched)(["drama1"])
    (cache,) = workspace("meanings").iterdir()
    cache.write_bytes(b"no database" * 100)
    assert (Encoder(str(tiny), finding.fetched)(["drama1"]) == before).all()


def test_a_download_takes_no_code_tells_nothing_and_is_done_once(tiny, requests, monkeypatch):
    wanted = files_in(tiny)
    for name in ("own_code.py", "pytorch_model.bin"):
        (tiny / name).write_text("unwanted")
    assert finding.on_this_computer("us/tiny") is None
    assert not requests
    assert hub.look_up("us/tiny").size == sum(map(len, wanted.values()))
    monkeypatch.setattr(stages.Stopwatch, "_is_due", lambda own: True)
    moments = []
    with stages.timing(moments.append):
        folder = finding.fetched("us/tiny")
    assert files_in(folder) == wanted
    assert [one.share for one in moments if one.stage == "download"][-1] == 1
    headers = " ".join(str(headers) for _, _, headers in requests)
    assert "made-up" not in headers
    assert "torch/" not in headers  # telemetry would tell its version
    requests.clear()
    assert Encoder("us/tiny", finding.fetched)(["drama1"]).shape == (1, 16)
    assert not requests


def test_code_is_refused_before_the_weights_are_downloaded(tiny, requests):
    change(tiny / "config.json", lambda given: given.update(auto_map={"AutoModel": "own.Model"}))
    with pytest.raises(InputError, match="never runs a model's own code"):
        finding.fetched("us/tiny")
    assert not [path for how, path, _ in requests if how == "GET" and "safetensors" in path]


def test_the_command_downloads_and_tells_a_wrong_name(requests, command):
    assert answer(command, "encoder", "us/tiny")["folder"].endswith(COMMIT)
    status, _, errors = command("encoder", "us/other")
    assert (status, "Check the spelling" in errors) == (2, True)


def test_offline_or_without_the_extra_no_run_is_made(tmp_path, point_at, monkeypatch):
    point_at(free_port())
    recipe = plots_recipe(tmp_path, "text_model=all-MiniLM-L6-v2")
    with pytest.raises(InputError, match=r"could not be reached.*copy the encoder's folder"):
        new_run(recipe, tmp_path / "run", "cpu")
    monkeypatch.setattr(finding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"python launch\.py install text"):
        new_run(recipe, tmp_path / "run", "cpu")
    assert not (tmp_path / "run").exists()
