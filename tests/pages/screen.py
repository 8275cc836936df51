"""Reading and working a screen under AppTest."""

import re
from io import BytesIO

from core.workspace.datasets import store_dataset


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


def pick(app, label, shown):
    """Choose the row that a picker shows under this name."""
    box = labelled(app.selectbox, label)  # its options are the rows, in their order
    return done(
        box.set_value(next(n for n, text in enumerate(box.options) if text.startswith(shown)))
    )


def in_url(app, key):
    value = app.query_params.get(key)
    return value[0] if isinstance(value, list) else value


def open_tab(app, name):
    for is_graph in (True, False):
        app.session_state[f"tabs-{is_graph}"] = (
            name if is_graph or "Types" not in name else "Columns"
        )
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
