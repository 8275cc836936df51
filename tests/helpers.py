"""Small data, and short ways from it to a prepared or trained model."""

import contextlib
import functools
import hashlib
import http.server
import json
import pickle
import socket
import sqlite3
import threading
import time
import tomllib
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from core.data.networks.network import Network, Relation, assign_letters
from core.learning.loop import Hooks, fit
from core.preparation import define_problem, prepare
from core.recipes.networks import text_model_of
from core.recipes.recipe import check_recipe, load_recipe, with_overrides
from core.runs.create import create_run
from core.runs.load import explainer
from core.runs.train import claim_run, train_run
from core.tables.guessing.recipe import guess_recipe
from core.tables.notes import Notes
from core.workspace.datasets import store_dataset

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data"
# Without a mirror, a download that a test started by mistake would leave this computer.
NO_MIRROR = "no-mirror://"
CPU = torch.device("cpu")
# By the digest of a run's settings and data, the files that it had once it was trained.
TRAINED_FILES = {}
PREPARED = {}  # pickled, so that each test gets a copy of its own


def write(files, encoding="utf-8"):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return list(files)


def sqlite_file(script):
    """The bytes of the database that some SQL builds."""
    with TemporaryDirectory() as folder:
        with closing(sqlite3.connect(Path(folder, "made"))) as connection:
            connection.executescript(script)
        return Path(folder, "made").read_bytes()


def stored(files):
    contents = (part.encode() if isinstance(part, str) else part for part in files.values())
    return store_dataset(zip(files, map(BytesIO, contents), strict=True))


def from_files(files, encoding="utf-8"):
    """Prepared data for files in the working directory, with everything guessed."""
    return prepare(check_recipe(guess_recipe(Path(), write(files, encoding), Notes())))


def from_recipe(text, files=None):
    write(files or {})
    return prepare(check_recipe(tomllib.loads(text)))


def history(prepared, user):
    data = prepared.data
    return data.items["id"].iloc[data.history(data.find_user(user))].tolist()


def said(prepared):
    return " ".join(prepared.summary()["notes"])


def events_csv(histories):
    rows = [
        f"u{u},i{item},{t}" for u, items in enumerate(histories) for t, item in enumerate(items)
    ]
    return "\n".join(["user,item,time", *rows]) + "\n"


def cycles(users=120, items=30, seed=0):
    """Histories in which item n is always followed by item n + 1."""
    rng = np.random.default_rng(seed)
    return [(rng.integers(items) + np.arange(rng.integers(5, 14))) % items for _ in range(users)]


def habits(users=200, items=300, seed=0):
    """Histories in which everyone mostly returns to a few favourites, some more than others."""
    rng = np.random.default_rng(seed)
    own = (
        rng.choice(rng.integers(items, size=4), 24, p=[0.5, 0.25, 0.15, 0.1]) for _ in range(users)
    )
    return [np.where(rng.random(24) < 0.7, one, rng.integers(items, size=24)) for one in own]


def sequence_recipe(folder, histories=None, *settings):
    (folder / "events.csv").write_text(events_csv(cycles() if histories is None else histories))
    (folder / "sasrec.toml").write_text('model = "sasrec"\n[data]\nevents = "events.csv"\n')
    small = ["dim=16", "epochs=3", "batch_size=16", "dropout=0.1"]
    return with_overrides(load_recipe(folder / "sasrec.toml"), [*small, *settings])


def with_brands(folder, *settings):
    """Everyone keeps to one of ten brands. Most of its items are rare, and the last are unsold."""
    rng = np.random.default_rng(0)
    histories = [rng.choice(60, 6, replace=False) * 10 + rng.integers(10) for _ in range(200)]
    recipe = sequence_recipe(folder, histories, "blend=false", "epochs=8", *settings)
    items = {"item": [f"i{n}" for n in range(620)], "brand": [f"b{n % 10}" for n in range(620)]}
    pd.DataFrame(items).to_csv(folder / "items.csv", index=False)
    data = recipe.data.model_copy(update={"items": "items.csv", "features": ["brand"]})
    return recipe.model_copy(update={"data": data})


def graph_recipe(folder, *settings, labelled=True, model="haegnn"):
    """Films whose studio follows their genre, and whose weekday does not."""
    rng = np.random.default_rng(0)
    genres = rng.integers(3, size=150)
    studios = np.where(rng.random(150) < 0.85, genres, rng.integers(3, size=150))
    films = {
        "id": [f"f{n}" for n in range(150)],
        "title": [f"Film {n}" for n in range(150)],
        "genre": np.array(["comedy", "drama", "horror"])[genres],
        "studio": [f"s{2 * studio + rng.integers(2)}" for studio in studios],
        "weekday": rng.integers(7, size=150),
        "mood": genres + rng.normal(size=150),
    }
    pd.DataFrame(films).to_csv(folder / "films.csv", index=False)
    (folder / "haegnn.toml").write_text(f"""
        model = "{model}"
        [[data.tables]]
        file = "films.csv"
        subject = "id"
        nodes = {{ id = "film", studio = "studio", weekday = "weekday" }}
        name = "title"
        {'label = "genre"' if labelled else ""}
        [settings]
        structures = ["FSF", "FWF", "FS(W)F"]
        dim = 16
        epochs = 3
    """)
    return with_overrides(load_recipe(folder / "haegnn.toml"), settings)


def planted_recipe(folder, planted, seed=0, unknown=0, *settings):
    """People whose label shows in their club, or else in one word of their text.

    With a planted club, the text says little of one person but much of all its members together.
    The last `unknown` of them have neither a link nor a text.
    """
    rng = np.random.default_rng(seed)
    size = 450
    labels = rng.choice(["red", "green", "blue"], size)
    hints = np.where(rng.random(size) < 0.5, labels, rng.permutation(labels))
    words = np.char.add(labels if planted == "word" else hints, "word")
    clubs = np.char.add(labels if planted == "club" else rng.permutation(labels), "club")
    people = pd.DataFrame({"id": range(size), "label": labels, "club": clubs})
    people["street"] = rng.integers(12, size=size).astype(str)
    people["text"] = [f"{word} w{rng.integers(30)} x{rng.integers(30)}" for word in words]
    people.loc[size - unknown :, ["club", "street", "text"]] = ""
    people.to_csv(folder / "people.csv", index=False)
    nodes = {"id": "person", "club": "club", "street": "street"}
    table = {"file": "people.csv", "subject": "id", "nodes": nodes}
    content = {"data": {"tables": [table | {"label": "label", "features": ["text"]}]}}
    content["settings"] = {"structures": ["PCP", "PSP"], "dim": 16, "epochs": 60, "seed": seed}
    return with_overrides(check_recipe(content).located(folder), settings)


def prepared_once(recipe):
    """As `prepare`, but a recipe with the same files is read only once in a process."""
    origin = recipe.origin
    paths = [origin / name for name in recipe.file_names()] if isinstance(origin, Path) else []
    # An encoder's folder is a further input, whose path goes into the prepared recipe.
    if not paths or not all(path.is_file() for path in paths) or text_model_of(recipe.settings):
        return prepare(recipe)
    given = recipe.as_dict(), [path.read_bytes() for path in paths]
    key = hashlib.sha256(pickle.dumps(given)).digest()
    if key not in PREPARED:
        PREPARED[key] = pickle.dumps(prepare(recipe))
    prepared = pickle.loads(PREPARED[key])
    return replace(prepared, recipe=prepared.recipe.located(origin))


def trainable_for(recipe, device=CPU):
    prepared = prepared_once(recipe)
    return prepared.model.make_trainable(define_problem(prepared, Notes()), device)


def trained(recipe, device=CPU):
    task = trainable_for(recipe, device)
    fit(task, task.problem.settings, Hooks())
    with torch.no_grad():
        return task, task.outcome()


def network_of(sizes, links):
    """`links` maps (name, source, target) to a dense matrix."""
    nodes = {k: pd.DataFrame({"id": [f"{k[0]}{i}" for i in range(n)]}) for k, n in sizes.items()}
    relations = [Relation(*key, sparse.csr_array(np.array(m, float))) for key, m in links.items()]
    nodes = {kind: table.assign(name=table["id"]) for kind, table in nodes.items()}
    return Network(nodes, assign_letters(list(sizes), {}), relations, {}, {})


def random_bibliography(seed, authors=5, papers=6, density=0.4):
    rng = np.random.default_rng(seed)
    sizes = {"author": authors, "paper": papers, "conference": 2, "term": 3}
    ends = {"writes": "author", "venue": "conference", "uses": "term", "cites": "paper"}
    links = {}
    for name, end in ends.items():
        shape = (papers, sizes[end])
        links[name, "paper", end] = (rng.random(shape) < density) * rng.integers(1, 4, shape)
    return network_of(sizes, links)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@contextlib.contextmanager
def serving(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def finished_run(recipe, out=None):
    """A new run as `core.train` leaves it, but equal runs are trained only once in a process.

    A test of training itself, or one that patches it, calls `core.train`.
    """
    prepared = prepared_once(load_recipe(recipe) if isinstance(recipe, Path) else recipe)
    run = create_run(prepared, Path(out) if out else None)
    given = files_in(run.folder)
    del given[Path(run.about_file.name)]  # it has the time, and the folder of the data
    key = hashlib.sha256(repr((given, run.about.notes)).encode()).digest()
    if key not in TRAINED_FILES:
        with claim_run(run):
            train_run(run, "auto")
        TRAINED_FILES[key] = files_in(run.folder)
    for name, content in TRAINED_FILES[key].items():
        path = run.folder / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    return run


def explained(recipe, out=None):
    return explainer(finished_run(recipe, out))


def answer(command, *words):
    status, output, errors = command(*words, "--json")
    assert status == 0, errors
    return json.loads(output)


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def link_recipe(folder, *settings, planted=True, inverse=False):
    """Drugs that treat the diseases of their gene, or else random ones. Shelves say nothing."""
    rng = np.random.default_rng(0)
    genes = rng.integers(12, size=200)
    causes = np.arange(48) % 12
    drugs = np.repeat(np.arange(200), 2)
    diseases = genes[drugs] + 12 * rng.integers(4, size=400)
    is_random = rng.random(400) < (0.1 if planted else 1)
    treats = drugs, np.where(is_random, rng.integers(48, size=400), diseases)
    relations = {
        ("treats", "drug", "illness"): treats,
        ("binds", "drug", "gene"): (np.arange(200), genes),
        ("causes", "gene", "illness"): (causes, np.arange(48)),
        ("stored", "drug", "shelf"): (np.arange(200), rng.integers(5, size=200)),
    } | ({("treated by", "illness", "drug"): treats[::-1]} if inverse else {})
    tables = []
    for (name, *kinds), ends in relations.items():
        ids = {kind: [f"{kind}{n}" for n in end] for kind, end in zip(kinds, ends, strict=True)}
        pd.DataFrame(ids).to_csv(folder / f"{name}.csv", index=False)
        nodes = {kind: kind for kind in kinds}
        tables.append({"file": f"{name}.csv", "nodes": nodes, "relation": name})
    content = {"model": "paths", "data": {"tables": tables}, "settings": {"relation": "treats"}}
    (folder / "paths.toml").write_text(check_recipe(content).as_toml())
    return with_overrides(load_recipe(folder / "paths.toml"), ["epochs=15", *settings])


def shop_tables(users=6):
    """Each customer orders on three days, out of order. An order holds two of six products."""
    orders = ["id,customer_id,status,created_at,shipped_at"]
    lines = ["id,order_id,product_id"]
    for number in range(3 * users):
        order = number + 1
        day = f"2024-01-{(20, 18, 19)[number // users]}"
        status = "cancelled" if number == 0 else "done"
        orders.append(f"{order},{number % users + 1},{status},{day},2024-12-{number % 28 + 1:02}")
        lines += [
            f"{2 * order + n},{order},{(order + n + number // users) % 6 + 1}" for n in (0, 1)
        ]
    goods = "Mug", "Cap", "Rug", "Map", "Jar", "Pen"
    products = [f"{n + 1},{name},{n % 2 + 1}" for n, name in enumerate(goods)]
    tables = {
        "orders.csv": orders,
        "order_items.csv": lines,
        "products.csv": ["id,name,category_id", *products],
        "categories.csv": ["id,name", "1,Home", "2,Travel"],
    }
    return {name: "\n".join(rows) + "\n" for name, rows in tables.items()}


def as_database(files):
    """CSV texts as the tables of a SQLite file, which declares no keys."""
    script = []
    for name, text in files.items():
        header, *rows = text.splitlines()
        script.append(f"CREATE TABLE {Path(name).stem}({header});")
        for row in rows:
            values = ", ".join(one if one.isdigit() else f"'{one}'" for one in row.split(","))
            script.append(f"INSERT INTO {Path(name).stem} VALUES ({values});")
    return sqlite_file(f"BEGIN; {' '.join(script)} COMMIT;")
