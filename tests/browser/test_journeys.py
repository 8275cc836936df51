import re

from playwright.sync_api import expect

from core.runs.run import list_runs
from tests.helpers import SAMPLES

CHART = "document.querySelector('.live-chart')"


def lead(page):
    return page.locator(".st-key-lead")


def go(page, screen, saying):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=screen).click()
    expect(lead(page).filter(has_text=re.compile(saying))).to_be_visible()


def epochs_drawn(page, least):
    page.wait_for_function(f"{CHART}?.data?.[0].x.length >= {least}", timeout=180_000)
    return page.evaluate(f"{CHART}.data[0].x.length")


def test_sasrec_from_a_sample(page):
    page.get_by_role("button", name="Train").first.click()
    epochs_drawn(page, 1)
    page.reload()
    drawn = epochs_drawn(page, 1)

    box = page.locator(".live-chart .nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 220, box["y"] + 160, steps=4)
    page.mouse.up()
    page.wait_for_function(f"{CHART}.layout.xaxis.autorange === false")
    zoom = page.evaluate(f"(window.firstChart = {CHART}).layout.xaxis.range")
    epochs_drawn(page, max(drawn, epochs_drawn(page, 1)) + 2)
    assert page.evaluate(f"{CHART} === window.firstChart")
    assert page.evaluate(f"{CHART}.layout.xaxis.range") == zoom

    page.get_by_role("button", name="See the results").click()
    expect(lead(page)).to_contain_text("among its ten guesses")
    expect(page.locator(".ytick", has_text="Recommending what is popular")).to_be_visible()
    (run,), _ = list_runs()
    assert run.results["test"]["ndcg@10"] > run.results["baselines"]["popularity"]["ndcg@10"]
    go(page, "Attention", r"looks most at “.*\(\d{4}\)”")
    expect(page.locator(".ytick", has_text="Dumbo (1941)")).to_be_visible()
    go(page, "Embeddings", "3,496 items")
    expect(page.locator(".scatterlayer .point")).to_have_count(3496)


def test_haegnn_from_uploaded_files_and_typed_structures(page):
    page.get_by_role("button", name="Use my data").click()
    page.locator("input[type=file]").set_input_files(
        sorted((SAMPLES / "bibliography").glob("*.csv"))
    )
    expect(lead(page)).to_contain_text("1,200 authors")
    page.reload()
    page.get_by_role("button", name="Next: choose structures").click()

    box = page.get_by_role("textbox", name="Type a meta-path")
    for text, answer in (
        ("ACA", "Authors are not linked to conferences"),
        ("APCPA", "whose papers share a conference"),
        ("APA(C)PA", "share an author and a conference"),
    ):
        box.fill(text)
        box.press("Enter")
        expect(page.get_by_role("paragraph").filter(has_text=answer)).to_be_visible()
        expect(box).to_have_value("ACA" if text == "ACA" else "")
    page.get_by_role("button", name="Next: train").click()
    page.get_by_role("button", name="Start").click()
    epochs_drawn(page, 1)
    page.get_by_role("button", name="See the results").click()
    expect(lead(page)).to_contain_text(re.compile(r"right [89]\d times in 100"))

    go(page, "Weights", r"APCPA carries \d+%")
    go(page, "Attention", "attends most to")
    page.wait_for_function("document.querySelector('.network')?.network")
    name, place = page.locator(".network").evaluate("""({ network }) => {
        const node = network.body.data.nodes.get()[1];
        return [node.label, network.canvasToDOM(node)];
    }""")
    page.locator(".network canvas").click(position=place)
    expect(lead(page)).to_contain_text(f"“{name}” attends")
    go(page, "Embeddings", "1,200 authors")
    expect(page.locator(".legendtext", has_text=name)).to_be_visible()
