from core.workspace.encoders import finding, hub
from tests.encoders import encoder_folder, plots_recipe
from tests.helpers import graph_recipe
from tests.pages.screen import choose, click, dataset_for, done, labelled, text_of

MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
SIZES = {"model.safetensors": 5_000_000}


def test_meaning_is_offered_only_where_there_is_text(tmp_path, visit):
    dataset_for(graph_recipe(tmp_path))
    assert "Read text by" not in [box.label for box in visit("train").selectbox]


def test_an_encoder_is_chosen_on_train_and_nothing_is_fetched(tmp_path, visit, monkeypatch):
    asked = []
    monkeypatch.setattr(hub, "downloaded", lambda repository: None)
    monkeypatch.setattr(hub, "look_up", lambda name: asked.append(name) or hub.Listing(name, SIZES))
    dataset = dataset_for(plots_recipe(tmp_path))
    app = choose(visit("train"), "Read text by", MULTILINGUAL)
    assert dataset.draft()["settings"]["text_model"] == MULTILINGUAL
    said = f"'plot'. Start downloads sentence-transformers/{MULTILINGUAL} from huggingface.co"
    assert said in text_of(app.caption)
    assert " MB." in text_of(app.caption)

    app = choose(app, "Read text by", "?")
    app = done(labelled(app.text_input, "name or folder").set_value("us/other"))
    assert not asked
    assert "It has 5.0 MB" in text_of(click(app, "Look up its size").caption)
    assert asked == ["us/other"]

    folder = encoder_folder(tmp_path / "tiny")
    app = done(labelled(app.text_input, "name or folder").set_value(str(folder)))
    assert "nothing is downloaded" in text_of(app.caption)
    assert not labelled(app.button, "Start").disabled

    monkeypatch.setattr(finding, "find_spec", lambda name: None)
    app = done(app)
    assert "launch.py install text" in text_of(app.error)
    assert labelled(app.button, "Start").disabled
    app = choose(app, "Read text by", "")
    assert "text_model" not in dataset.draft()["settings"]
    assert not labelled(app.button, "Start").disabled
