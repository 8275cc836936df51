"""Reading and working a screen under AppTest."""

import json
import re
from io import BytesIO
from urllib.parse import urlencode

from starlette.requests import Request
from streamlit.components.v2.bidi_component.main import _make_trigger_id

from core.workspace.datasets import store_dataset
from pages.widgets.shared import side_requests


def text_of(elements):
    return re.sub(r"\\(.)", r"\1", " ".join(e.value for e in elements)).replace("\u2060", "")


def lead(app):
    return text_of(app.container(key="lead").markdown)


def labelled(elements, label):
    return next(element for element in elements if label in element.label)


def done(widget):
    app = widget.run()
    assert not app.exception
    return app


def click(app, label):
    return done(labelled(app.button, label).click())


def click_key(app, part):
    return done(next(button for button in app.button if part in (button.key or "")).click())


def notice(app):
    place = app.container(key="notice")
    return text_of([*place.markdown, *place.error])


def choose(app, label, value):
    return done(labelled([*app.selectbox, *app.multiselect], label).set_value(value))


def search_boxes(app):
    """By label: each box's id, and what the browser is told."""
    boxes = [one.proto for one in app.get("bidi_component") if one.proto.component_name == "search"]
    return {json.loads(box.json)["label"]: (box.id, json.loads(box.json)) for box in boxes}


def search_box(app, label):
    return next(box for own, box in search_boxes(app).items() if label in own)


def chosen_in(app, label):
    chosen = search_box(app, label)[1]["chosen"]
    return chosen and chosen["name"]


def send(app, box, **state):
    """What a component's script would send. AppTest has no public way to do so."""
    states = app._tree.get_widget_states()
    states.widgets.add(**state)
    deltas = [message.delta for message in app._last_run_msgs]
    drawn = [one for one in deltas if one.new_element.bidi_component.id == box]
    app._run(states, fragment_id=drawn[-1].fragment_id)
    assert not app.exception
    return app


def request(**query):
    return Request({"type": "http", "query_string": urlencode(query).encode()})


def search(app, label, typed):
    """Type into a search box. Returns its `options` and its `remark`."""
    _, data = search_box(app, label)
    return json.loads(side_requests.matches(request(**data["source"], typed=typed)).body)


def pick_id(app, label, chosen, shown_as=None):
    """None clears the box."""
    box, data = search_box(app, label)
    event = {"event": "picked", "value": {"label": shown_as or data["label"], "id": chosen}}
    trigger = _make_trigger_id(box, "events")
    return send(app, box, id=trigger, json_trigger_value=json.dumps([event]))


def pick(app, label, typed):
    """Type into a search box, and choose the first match."""
    return pick_id(app, label, search(app, label, typed)["options"][0]["id"])


def lines_with(app, label):
    """The id and the lines of the list that has buttons with this label."""
    lists = (one.proto for one in app.get("bidi_component") if one.proto.component_name == "lines")
    for one in lists:
        lines = json.loads(one.json)["lines"]
        if any(button["label"] == label for button in lines[0]["buttons"]):
            return one.id, lines
    return None, []


def click_line(app, label, key=None):
    """The first line's button, unless a `key` is given."""
    box, lines = lines_with(app, label)
    own = next(button["key"] for button in lines[0]["buttons"] if button["label"] == label)
    event = {"event": "picked", "value": key or own}
    trigger = _make_trigger_id(box, "events")
    return send(app, box, id=trigger, json_trigger_value=json.dumps([event]))


def in_url(app, key):
    value = app.query_params.get(key)
    return value[0] if isinstance(value, list) else value


def open_tab(app, name):
    for is_graph in (True, False):
        first = "Options" if is_graph else "Columns"
        is_first = name == "Columns" or ("Types" in name and not is_graph)
        app.session_state[f"tabs-{is_graph}"] = first if is_first else name
    return done(app)


def unfold(app, *titles):
    """Without titles, every fold of the screen."""
    for title in titles or [fold.label for fold in app.expander]:
        app.session_state[f"fold-{title}"] = True
    return done(app)


def upload(app, files):
    for name, content in files.items():
        app.file_uploader[0].upload(name, content.encode() if isinstance(content, str) else content)
    return done(app)


def dataset_for(recipe):
    files = [(name, BytesIO((recipe.origin / name).read_bytes())) for name in recipe.file_names()]
    dataset = store_dataset(files)
    dataset.save(recipe.as_dict())
    return dataset


def pin(app, line, picture=""):
    """Pins the first picture whose key starts like this."""
    button = next(one for one in app.button if (one.key or "").startswith(f"pin-{picture}"))
    labelled(done(button.click()).text_input, "want to say").set_value(line)
    return click(app, "Pin it for the talk")


def talk_in(app):
    components = (one.proto for one in app.get("bidi_component"))
    return next((one for one in components if one.component_name == "talk"), None)


def slides(app):
    """As the browser gets them, but with each headline in one piece."""
    found = json.loads(talk_in(app).json)["slides"]
    return [slide | {"headline": " ".join(slide["headline"]).strip()} for slide in found]


def on_the_talk(app, action, **more):
    """What its thumbnails and its player send."""
    talk = talk_in(app).id
    event = {"event": "event", "value": {"action": action, **more}}
    trigger = _make_trigger_id(talk, "events")
    return send(app, talk, id=trigger, json_trigger_value=json.dumps([event]))


def _schema(app):
    components = (one.proto for one in app.get("bidi_component"))
    networks = (one for one in components if one.component_name == "network")
    found = next(one for one in networks if json.loads(one.json)["name"] == "tables")
    return found.id, json.loads(found.json)["drawing"]


def boxes(app):
    """Of the schema on Data: by each box's heading, its other lines."""
    return {node["lines"][0]: node["lines"][1:] for node in _schema(app)[1]["nodes"]}


def _links(app):
    drawing = _schema(app)[1]
    titles = {node["id"]: node["lines"][0] for node in drawing["nodes"]}
    return {
        (titles[edge["from"]], json.loads(edge["id"])[1], titles[edge["to"]]): edge
        for edge in drawing["edges"]
    }


def links(app):
    """By table, column and target, the link's shortest label."""
    return {ends: edge.get("labels", [""])[-1] for ends, edge in _links(app).items()}


def _gesture(app, **gesture):
    picture = _schema(app)[0]
    event = {"event": "picked", "value": gesture}
    trigger = _make_trigger_id(picture, "events")
    return send(app, picture, id=trigger, json_trigger_value=json.dumps([event]))


def click_box(app, heading):
    node = next(one for one in _schema(app)[1]["nodes"] if one["lines"][0] == heading)
    return _gesture(app, kind="click", node=node["id"])


def click_link(app, table, column):
    edge = next(edge for ends, edge in _links(app).items() if ends[:2] == (table, column))
    return _gesture(app, kind="link", link=edge["id"])


def give(app, column, role):
    """To a column of the table that is open beside the schema."""
    box = next(one for one in app.selectbox if f".role-{column}#" in (one.key or ""))
    return done(box.set_value(role))
