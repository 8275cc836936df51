"""How long a person waits in Chromium, as a multiple of a bare Streamlit app's change of page.

`python -m benchmarks.screens DATA [PART ...] [--keep FOLDER] [--checkout FOLDER] [--unprepared]`

A time runs from the click until the script has ended and the figures in view are drawn.
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from core.models.model import SCREENS
from core.preparation import prepare
from core.recipes.recipe import Recipe, with_overrides
from core.runs.create import create_run
from core.runs.run import Run, open_run
from core.runs.train import claim_run, train_run
from core.wording import title_of
from core.workspace.datasets import store_dataset
from core.workspace.samples import SAMPLES

from . import graphs, sequences
from .generated import network
from .harness import Targets, measured

# As multiples of the bare page.
ANOTHER_OPTION = 3
SECOND_VISIT = 5
FIRST_VISIT = 12
ANOTHER_OF_MANY_NODES = 15
# As a multiple of the time with few runs.
WITH_MANY_RUNS = 1.5
SECONDS_TO_THE_FIRST_WHY = 5

PARTS = ("start", "samples", "DBLP", "Beauty", "nodes", "runs")
MANY_NODES = 200_000
FEW_RUNS = 3
MANY_RUNS = 300
EPOCHS = 2
# A person reads before the next click, and the app may use that time.
SECONDS_ON_HOME = 3.0
SECONDS_ON_A_NEW_SCREEN = 0.5
SECONDS_BETWEEN_CLICKS = 0.15
DOUBLE_CLICK_SECONDS = 0.5  # within which the app drops a click on the same spot
VISITED = (
    *("results", "why", "how_it_works", "attention", "weights", "embeddings", "playground"),
    *("predict", "runs", "data", "explore", "structures", "train", "home"),
)
# By screen, the labels of the boxes that are tried, if it has them.
OPTIONS = {
    "why": ("Compared with", "Recommendation"),
    "attention": ("Head",),
    "embeddings": ("Colour by",),
}
BARE_APP = """
import streamlit as st

def one():
    st.title("One")

def two():
    st.title("Two")

st.navigation([st.Page(one, title="One"), st.Page(two, title="Two")]).run()
"""
WITHOUT_POINTING = """
const ask = window.fetch;
const isPointing = (address) => String(address).startsWith("pointed?");
window.fetch = (to, ...more) => (isPointing(to) ? Promise.reject() : ask(to, ...more));
"""
STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Bench:
    browser: Browser
    checkout: Path
    kept: Path
    bare_page: Page
    targets: Targets
    is_unprepared: bool = False  # whether the server hears nothing of an option before its click

    def bare_seconds(self) -> float:
        """Timed anew for each part, since a computer's speed drifts."""
        seconds = statistics.median(visit(self.bare_page, name) for name in ["Two", "One"] * 4)
        print(f"       the bare page: {seconds:.3f} s")
        return seconds

    def at_most(self, name: str, seconds: float, bare: float, limit: float) -> None:
        self.targets.at_most(f"{name}, {seconds:.2f} s", round(seconds / bare, 1), limit)

    @contextmanager
    def app(self, workspace: Path, query: str = "") -> Iterator[Page]:
        """Home, from a new server in a new browser profile."""
        with new_page(self.browser) as page, self.app_in(page, workspace, query):
            yield page

    @contextmanager
    def app_in(self, page: Page, workspace: Path, query: str = "") -> Iterator[None]:
        command = [sys.executable, "-m", "core", "--port"]
        environment = {"PATHLENS_HOME": str(workspace), "PYTHONPATH": str(self.checkout)}
        if self.is_unprepared:
            page.add_init_script(WITHOUT_POINTING)
        with serving(command, self.checkout, environment) as address:
            page.goto(f"{address}/?{query}", wait_until="commit")
            page.wait_for_function("document.body?.textContent.includes('Use my data')")
            yield

    def stored_run(self, name: str, make_recipe: Callable[[Path], Recipe]) -> Run:
        """The one run of a kept workspace. It is trained if it is not there."""
        workspace = self.kept / name
        if not any(workspace.glob("runs/*/results.json")):
            with TemporaryDirectory() as folder:
                measured(train, make_recipe(Path(folder)), workspace)
        return open_run(max(workspace.glob("runs/*/results.json")).parent)


def train(recipe: Recipe, workspace: Path) -> None:
    os.environ["PATHLENS_HOME"] = str(workspace)
    recipe = with_overrides(recipe, [f"epochs={EPOCHS}"])
    origin = recipe.origin
    assert isinstance(origin, Path)
    dataset = store_dataset((name, (origin / name).open("rb")) for name in recipe.file_names())
    dataset.save(recipe.as_dict())
    run = create_run(prepare(recipe), dataset=dataset.id, source=dataset.source(recipe))
    with claim_run(run):
        train_run(run, "cpu")


@contextmanager
def serving(command: list[str], folder: Path, environment: dict[str, str]) -> Iterator[str]:
    """The command lacks only its port."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    whole = os.environ | environment | {"STREAMLIT_SERVER_HEADLESS": "true"}
    whole["STREAMLIT_LOGGER_LEVEL"] = "warning"
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, str(port)], cwd=folder, env=whole, stdout=quiet) as server:
        try:
            while not _answers(port):
                assert server.poll() is None, "The server did not start."
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def new_page(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(180_000)  # so that a slow machine reports a miss, and goes on
        yield context.new_page()


@contextmanager
def bare_app(browser: Browser) -> Iterator[Page]:
    command = [
        *(sys.executable, "-m", "streamlit", "run", "bare.py"),
        *("--server.address=127.0.0.1", "--browser.gatherUsageStats=false"),
        *("--server.fileWatcherType=none", "--runner.postScriptGC=false", "--server.port"),
    ]
    with TemporaryDirectory() as folder:
        Path(folder, "bare.py").write_text(BARE_APP)
        with serving(command, Path(folder), {}) as address, new_page(browser) as page:
            page.goto(address)
            yield page


def clicking(page: Page, target: Locator, pause: float = SECONDS_BETWEEN_CLICKS) -> float:
    target.wait_for()
    page.wait_for_timeout(1000 * pause)
    page.wait_for_selector("[data-test-script-state=notRunning]:not([aria-busy])")
    page.evaluate(STOPWATCH)
    target.click()
    seconds = float(page.wait_for_function("window.took", polling=50).json_value())
    assert not page.evaluate("document.body.textContent.includes('PathLens failed here')")
    return seconds


def visit(page: Page, title: str, pause: float = SECONDS_BETWEEN_CLICKS) -> float:
    link = page.get_by_test_id("stSidebarNavLink").filter(has=page.get_by_text(title, exact=True))
    return clicking(page, link, pause)


def choosing(page: Page, box: Locator) -> float | None:
    """The median over some options that have not been chosen yet. None if it has but one."""
    options = page.get_by_role("option")
    tried = {box.input_value()}
    times = []
    for _ in range(3):
        box.click()
        options.first.wait_for()
        places = [
            place
            for place, text in enumerate(options.all_inner_texts())
            if not any(text.startswith(earlier) for earlier in tried)
        ]
        if not places:
            box.press("Escape")
            break
        option = options.nth(places[0])
        tried.add(option.inner_text())
        times.append(clicking(page, option, DOUBLE_CLICK_SECONDS))
    return statistics.median(times) if times else None


def boxes_of(page: Page, screen: str) -> dict[str, Locator]:
    main = page.get_by_test_id("stMain")
    boxes = {} if screen == "embeddings" else {"node or user": main.get_by_role("combobox").first}
    for label in OPTIONS[screen]:
        box = main.get_by_role("combobox", name=label, exact=True)
        if box.count():
            boxes[f"“{label}”"] = box
    return boxes


def address_of(run: Run) -> str:
    # Embeddings would otherwise start t-SNE, which takes a core from whatever is timed next.
    return f"data={run.about.dataset}&run={run.id}&method=PCA"


def every_screen(bench: Bench, name: str, run: Run) -> None:
    bare = bench.bare_seconds()
    screens = [one for one in VISITED if one not in SCREENS or one in run.model.screens]
    with bench.app(run.folder.parents[1], address_of(run)) as page:
        page.wait_for_timeout(1000 * SECONDS_ON_HOME)
        screens = [one for one in screens if (bench.checkout / "pages" / f"{one}.py").exists()]
        for screen in screens[:-1]:
            seconds = visit(page, title_of(screen), SECONDS_ON_A_NEW_SCREEN)
            bench.at_most(f"{name}, first visit to {title_of(screen)}", seconds, bare, FIRST_VISIT)
        for screen in screens:
            title = title_of(screen)
            seconds = visit(page, title)
            bench.at_most(f"{name}, second visit to {title}", seconds, bare, SECOND_VISIT)
        for screen in filter(OPTIONS.__contains__, screens):
            visit(page, title_of(screen))
            for label, box in boxes_of(page, screen).items():
                typical = choosing(page, box)
                if typical is not None:
                    what = f"{name}, another {label} on {title_of(screen)}"
                    bench.at_most(what, typical, bare, ANOTHER_OPTION)
        if "playground" in screens:
            visit(page, "Playground")
            add = page.get_by_role("button", name="Add", exact=True)
            seconds = statistics.median(clicking(page, add.nth(turn)) for turn in range(3))
            bench.at_most(f"{name}, another history", seconds, bare, ANOTHER_OPTION)


def many_nodes(bench: Bench) -> None:
    run = bench.stored_run("nodes", partial(network, size=MANY_NODES))
    bare = bench.bare_seconds()
    with bench.app(run.folder.parents[1], address_of(run)) as page:
        first = visit(page, "Why", SECONDS_ON_HOME)
        print(f"       the first Why of {MANY_NODES:,} nodes: {first:.2f} s")
        seconds = choosing(page, boxes_of(page, "why")["node or user"])
    assert seconds is not None
    bench.at_most(f"Why for another of {MANY_NODES:,} nodes", seconds, bare, ANOTHER_OF_MANY_NODES)


def many_runs(bench: Bench) -> None:
    run = bench.stored_run("runs", partial(network, size=600))
    few = with_copies(bench, run, FEW_RUNS)
    many = with_copies(bench, run, MANY_RUNS)
    for title in few:
        name = f"{title} with {MANY_RUNS} runs, against {few[title]:.2f} s with {FEW_RUNS}"
        bench.at_most(name, many[title], few[title], WITH_MANY_RUNS)


def with_copies(bench: Bench, run: Run, count: int) -> dict[str, float]:
    """By screen, the median seconds in a workspace of so many runs."""
    titles = ("Runs", "Results", "Home")
    with TemporaryDirectory(dir=bench.kept) as folder:
        workspace = Path(folder, "workspace")
        shutil.copytree(run.folder.parents[1], workspace)
        original = workspace / "runs" / run.id
        for number in range(1, count):
            copy = original.with_name(f"{run.id[:-4]}0{number:04x}")
            shutil.copytree(original, copy, copy_function=os.link)
        with bench.app(workspace, address_of(run)) as page:
            page.wait_for_timeout(1000 * SECONDS_ON_HOME)
            rounds = [{title: visit(page, title) for title in titles} for _ in range(5)]
    return {title: statistics.median(one[title] for one in rounds) for title in titles}


def first_why(bench: Bench) -> None:
    """With an empty workspace, an open tab with an empty cache, and no pause before any click."""
    with TemporaryDirectory() as folder, new_page(bench.browser) as page:
        started = time.time()
        with bench.app_in(page, Path(folder)):
            print(f"       from the server's start to Home: {time.time() - started:.2f} s")
            page.get_by_role("button", name="Train").first.wait_for()
            finished = page.get_by_role("button", name="Open", exact=True)
            if finished.count():
                finished.first.click()
            else:  # a checkout without finished samples
                page.get_by_role("button", name="Train").first.click()
                page.get_by_role("button", name="See the results").click()
            # A locator would look only twice a second by now.
            page.wait_for_function("document.body.textContent.includes('Next: the reasons')")
            visit(page, "Why", 0)
            seconds = page.evaluate("window.endedAt") - started
    name = "from the server's start to the first Why, s"
    bench.targets.at_most(name, seconds, SECONDS_TO_THE_FIRST_WHY)


def recipes_of(data: Path, parts: list[str]) -> dict[str, Recipe]:
    recipes = {}
    for sample in SAMPLES:
        name = sample.path.removesuffix(".toml").replace("/", "-")
        if name in parts or "samples" in parts:
            recipes[name] = sample.recipe
    if "DBLP" in parts:
        recipes["DBLP"] = graphs.public_recipe(data, "DBLP")
    if "Beauty" in parts:
        recipes["Beauty"] = sequences.public_recipe(data, "Beauty")
    return recipes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}, or as in movies-sasrec")
    parser.add_argument("--keep", type=Path, help="keep the trained runs here, for the next call")
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1])
    parser.add_argument(
        "--unprepared", action="store_true", help="no work ahead for a list's options"
    )
    given = parser.parse_intermixed_args()
    parts = given.parts or list(PARTS)
    recipes = recipes_of(given.data.absolute(), parts)
    for unknown in set(parts) - {*PARTS, *recipes}:
        parser.error(f"There is no part '{unknown}'.")
    targets = Targets()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        kept = (given.keep or Path(folder)).absolute()
        kept.mkdir(parents=True, exist_ok=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with bare_app(browser) as bare_page:
            checkout = given.checkout.absolute()
            bench = Bench(browser, checkout, kept, bare_page, targets, given.unprepared)
            for name, recipe in recipes.items():
                every_screen(bench, name, bench.stored_run(name, partial(_given, recipe)))
            for part, measure in (("nodes", many_nodes), ("runs", many_runs), ("start", first_why)):
                if part in parts:
                    measure(bench)
    targets.finish()


def _given(recipe: Recipe, _: Path) -> Recipe:
    return recipe


if __name__ == "__main__":
    main()
