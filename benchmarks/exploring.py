"""How quickly Explore answers: `python -m benchmarks.exploring DATA [--keep FOLDER]`.

On DBLP an expansion is timed in Chromium, from the second click until it is drawn.
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright
from scipy import sparse

from core.data.exploring.adjacency import Adjacency, Node
from core.data.exploring.connections import Connections
from core.data.networks.network import Network, Relation, assign_letters
from core.preparation import prepare
from core.views.address import changed
from core.views.blocks import Gesture
from core.views.blocks import Network as Picture
from core.views.explore.explored import Explored
from core.views.explore.view import explore_view

from . import graphs
from .harness import Targets, measured
from .screens import Bench, address_of, bare_app, visit

EXPANSION_SECONDS = 0.3
CONNECT_SECONDS = 0.5
MANY_NODES_SECONDS = 2.0
MANY_NODES_GIGABYTES = 2.0
PAIRS = 20
EXPANSIONS = 5
SIZES = {"author": 300_000, "paper": 650_000, "term": 49_980, "conference": 20}
LINKS_OF_A_PAPER = {"author": 3, "term": 5, "conference": 1}


def with_hubs() -> Network:
    """A million nodes. The commonest term and conference are each on over 100,000 papers."""
    rng = np.random.default_rng(0)
    relations = []
    for kind, each in LINKS_OF_A_PAPER.items():
        papers = np.repeat(np.arange(SIZES["paper"]), each)
        ends = (SIZES[kind] * rng.random(len(papers)) ** 4).astype(int)
        shape = SIZES["paper"], SIZES[kind]
        links = sparse.csr_array((np.ones(len(papers)), (papers, ends)), shape).sign()
        relations.append(Relation(kind, "paper", kind, links))
    ids = {kind: pd.Series(np.arange(size)).astype("str") for kind, size in SIZES.items()}
    nodes = {kind: pd.DataFrame({"id": one, "name": f"{kind} " + one}) for kind, one in ids.items()}
    return Network(nodes, assign_letters(list(SIZES), {}), relations, {}, {})


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def slowest_connection(network: Network) -> float:
    """Of each type's largest hubs, and random nodes. The first also turns the links round."""
    adjacency = Adjacency(network)
    connections = Connections(adjacency)
    rng = np.random.default_rng(0)
    some = [
        Node("author", row) for row in rng.integers(network.size("author"), size=PAIRS).tolist()
    ]
    pairs = list(pairwise(some))
    for kind in network.nodes:
        first, second = np.argsort(-adjacency.degrees(kind))[:2].tolist()
        pairs += [(Node(kind, first), Node(kind, second)), (some[0], Node(kind, first))]
    return max(seconds_of(partial(connections.between, *pair)) for pair in pairs)


def on_many_nodes() -> dict[str, float]:
    network = with_hubs()
    explored = Explored(Adjacency(network), "conference")
    times = {"the first view": seconds_of(lambda: explore_view(explored, {}))}
    picture = explore_view(explored, {}).picture
    assert isinstance(picture, Picture)

    def expand(node: str) -> None:
        assert picture.on_gesture is not None
        explore_view(explored, changed({}, picture.on_gesture(Gesture("expand", node))))

    keys = [node["id"] for node in picture.drawing.nodes]
    times["the slowest expansion's view"] = max(seconds_of(partial(expand, key)) for key in keys)
    return times | {"the slowest connect": slowest_connection(network)}


def expansion(page: Page, key: str) -> float:
    paper = page.locator(f'.network .node[data-id="{key}"] circle')
    before = page.locator(".network .node").count()
    page.wait_for_timeout(600)
    page.evaluate(WATCH_THE_DRAWING, before)
    paper.dblclick(force=True, delay=60)
    return float(page.wait_for_function("window.took", polling=50).json_value())


WATCH_THE_DRAWING = """(before) => {
  window.took = null;
  let clicked = null;
  addEventListener("pointerup", (event) => (clicked = event.timeStamp), { capture: true });
  const look = () => {
    const hasGrown = document.querySelectorAll(".network .node").length !== before;
    if (hasGrown) window.took = (performance.now() - clicked) / 1000;
    else requestAnimationFrame(look);
  };
  look();
}"""


def in_the_browser(data: Path, kept: Path, targets: Targets) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with bare_app(browser) as bare_page:
            bench = Bench(browser, Path(__file__).parents[1], kept, bare_page, targets)
            run = bench.stored_run("DBLP", lambda _: graphs.public_recipe(data, "DBLP"))
            bench.bare_seconds()
            with bench.app(run.folder.parents[1], address_of(run)) as page:
                visit(page, "Explore", 3.0)
                page.wait_for_timeout(5000)  # for what the server does ahead
                papers = page.locator(".network .node[data-id^=paper]").all()[:EXPANSIONS]
                keys = [str(paper.get_attribute("data-id")) for paper in papers]
                page.set_default_timeout(10_000)
                seconds = statistics.median(expansion(page, key) for key in keys)
    targets.at_most("DBLP, an expansion is drawn, s", seconds, EXPANSION_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--keep", type=Path, help="keep the trained run here, for the next call")
    given = parser.parse_args()
    data = given.data.absolute()
    targets = Targets()
    dblp = prepare(graphs.public_recipe(data, "DBLP")).data
    assert isinstance(dblp, Network)
    targets.at_most("DBLP, the slowest connect, s", slowest_connection(dblp), CONNECT_SECONDS)
    many = measured(on_many_nodes)
    for name, seconds in many.value.items():
        targets.at_most(f"a million nodes, {name}, s", seconds, MANY_NODES_SECONDS)
    targets.at_most("a million nodes, peak GB", many.gigabytes, MANY_NODES_GIGABYTES)
    with TemporaryDirectory() as folder:
        in_the_browser(data, (given.keep or Path(folder)).absolute(), targets)
    targets.finish()


if __name__ == "__main__":
    main()
