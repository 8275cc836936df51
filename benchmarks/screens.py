"""How long a person waits in Chromium: `python -m benchmarks.screens DATA`.

A time runs from the click until the page's script has ended and its figures are drawn.
"""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Locator, Page, sync_playwright

from core.preparation import prepare
from core.recipes.recipe import Recipe, with_overrides
from core.runs.create import create_run
from core.runs.train import claim_run, train_run
from core.workspace.datasets import store_dataset

from . import graphs, sequences
from .generated import network
from .harness import Targets, measured

# The page times itself, since the driver's round trips would add a tenth of a second.
STOPWATCH = """() => {
  window.took = null;
  const app = document.querySelector("[data-testid=stApp]");
  let clicked, ran = false;
  addEventListener("click", (event) => (clicked = event.timeStamp), { capture: true, once: true });
  const isRunning = () => app.dataset.testScriptState !== "notRunning";
  new MutationObserver(() => (ran ||= isRunning())).observe(app, { attributes: true });
  const look = () => {
    const drawn = [...document.querySelectorAll(".chart, .network")].every((one) => one.drawn);
    const loading = document.querySelector("[data-testid=stSkeleton]");
    if (!(clicked && ran && drawn) || isRunning() || loading) return requestAnimationFrame(look);
    requestAnimationFrame(() => (window.took = (performance.now() - clicked) / 1000));
  };
  look();
}"""
WHY_SECONDS = {"200,000 nodes": 3}
SCREENS = {
    "DBLP": ["Results", "Why", "Attention", "Weights", "Embeddings"],
    "Beauty": ["Results", "Why", "Attention", "Playground", "Embeddings"],
    "200,000 nodes": ["Results", "Why", "Attention", "Weights", "Embeddings"],
}


@contextmanager
def app(page: Page, query: str = "") -> Iterator[tuple[str, float]]:
    """Its address, and the seconds from the server's start until Home was drawn."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    started = time.perf_counter()
    quiet = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    command = [sys.executable, "-m", "core", "--port", str(port)]
    with subprocess.Popen(command, env=quiet, stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(port):
                time.sleep(0.02)
            address = f"http://127.0.0.1:{port}/?{query}"
            page.goto(address, wait_until="commit")
            page.wait_for_function("document.body?.textContent.includes('Use my data')")
            yield address, time.perf_counter() - started
        finally:
            server.kill()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def clicking(page: Page, target: Locator) -> float:
    target.wait_for()
    page.wait_for_timeout(500)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.evaluate(STOPWATCH)
    target.click()
    return float(page.wait_for_function("window.took").json_value())


def choosing(page: Page, label: str, turn: int) -> float:
    page.get_by_role("combobox", name=label, exact=True).click()
    return clicking(page, page.get_by_role("option").nth(turn))


def stored_run(recipe: Recipe) -> str:
    assert isinstance(recipe.origin, Path)
    dataset = store_dataset(
        (name, (recipe.origin / name).open("rb")) for name in recipe.file_names()
    )
    dataset.save(recipe.as_dict())
    run = create_run(prepare(recipe), dataset=dataset.id)
    with claim_run(run):
        train_run(run, "cpu")
    return f"data={dataset.id}&run={run.folder.name}"


def samples(page: Page, targets: Targets) -> None:
    with app(page) as (address, seconds):
        targets.at_most("from the server's start to Home, s", seconds, 3)
        for place, name in enumerate(("SASRec", "HAEGNN")):
            page.goto(address)
            button = page.get_by_role("button", name="Train").nth(place)
            button.wait_for()
            started = time.perf_counter()
            button.click()
            page.get_by_role("button", name="See the results").wait_for()
            targets.at_most(
                f"movie sample, {name}, click to results, s", time.perf_counter() - started, 60
            )


def inside(page: Page, name: str, targets: Targets) -> None:
    def report(what: str, seconds: float, limit: float) -> None:
        if name in ("DBLP", "Beauty"):
            targets.at_most(f"{name}, {what}, s", seconds, limit)
        else:
            print(f"       {name}, {what}, s: {seconds:.2f}")

    def typical(act: Callable[[int], float]) -> float:
        return statistics.median(act(turn) for turn in (1, 2, 1))

    def open_screen(screen: str) -> float:
        return clicking(page, page.get_by_test_id("stSidebarNav").get_by_role("link", name=screen))

    print(f"       {name}, Train as the first screen after Home, s: {open_screen('Train'):.2f}")
    # The other screens are timed as after training, when torch has been loaded.
    page.get_by_text("Trains on").wait_for()
    for screen in SCREENS[name]:
        report(f"first opening of {screen}", open_screen(screen), 2)
        assert not page.get_by_text("PathLens failed here").count()
    who = {"DBLP": "Author", "Beauty": "User"}.get(name, "Node")
    open_screen("Why")
    seconds = statistics.median(choosing(page, who, turn) for turn in (3, 4, 5))
    targets.at_most(f"{name}, Why for another {who.lower()}, s", seconds, WHY_SECONDS.get(name, 1))
    open_screen("Attention")
    report(f"another {who.lower()}", typical(partial(choosing, page, who)), 0.5)
    report("another head", typical(lambda turn: choosing(page, "Head", turn % 2)), 0.5)
    if name == "Beauty":
        open_screen("Playground")
        add = page.get_by_role("button", name="Add", exact=True)
        report("another history", typical(lambda turn: clicking(page, add.nth(turn))), 0.5)
    if name == "DBLP":
        open_screen("Structures")
        labels = ["paper", "term", "Mirror", "a conference", "an author", "Undo"]
        buttons = (page.get_by_role("button", name=label, exact=True) for label in labels)
        report("the slowest click on Structures", max(clicking(page, one) for one in buttons), 1)


def main(data: Path) -> None:
    targets = Targets()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["PATHLENS_HOME"] = folder
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(600_000)  # so that a slow machine reports a miss, and goes on
        samples(page, targets)
        recipes = {
            "DBLP": graphs.public_recipe(data, "DBLP"),
            "Beauty": sequences.public_recipe(data, "Beauty", "epochs=2"),
            "200,000 nodes": with_overrides(network(Path(folder), 200_000, True), ["epochs=2"]),
        }
        for name, recipe in recipes.items():
            query = measured(stored_run, recipe).value
            with app(page, query):
                inside(page, name, targets)
    targets.finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
