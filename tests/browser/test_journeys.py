import re

from playwright.sync_api import expect

from core.recipes.recipe import with_overrides
from core.runs.run import list_runs
from core.workspace.datasets import list_datasets
from tests.browser.driving import (
    chart,
    click_node,
    downloaded,
    drag,
    go,
    lead,
    place_of_dot,
    press,
    says,
    settle,
    unfold,
)
from tests.helpers import SAMPLES

CHART = "document.querySelector('[data-name=curves]')"


def epochs_drawn(page, least):
    page.wait_for_function(f"{CHART}?.data?.[0].x.length >= {least}")
    return page.evaluate(f"{CHART}.data[0].x.length")


def limit_the_epochs(epochs):
    (dataset,), _ = list_datasets()
    dataset.save(with_overrides(dataset.recipe(), [f"epochs={epochs}"]).as_dict())


def test_sasrec_trains_from_a_sample_and_its_curves_keep_their_zoom(page, address):
    page.goto(address)
    press(page, "Train it yourself")
    chart(page, "curves")
    page.reload()
    epochs_drawn(page, 1)
    drag(
        page,
        chart(page, "curves").locator(".nsewdrag").first.bounding_box(),
        [(0.2, 0.2), (0.7, 0.7)],
    )
    page.wait_for_function(f"{CHART}.layout.xaxis.autorange === false")
    zoom = page.evaluate(f"(window.firstChart = {CHART}).layout.xaxis.range")
    (run,), _ = list_runs()
    epochs_drawn(page, min(epochs_drawn(page, 1) + 1, run.recipe.settings.epochs))
    assert page.evaluate(f"{CHART} === window.firstChart")
    assert page.evaluate(f"{CHART}.layout.xaxis.range") == zoom

    run.stop()  # the later epochs would show nothing more
    press(page, "See the results")
    expect(chart(page, "scores")).to_contain_text("Recommending what is popular")
    assert run.results["test"]["ndcg@10"] > run.results["baselines"]["popularity"]["ndcg@10"]


def test_sasrec_from_a_finished_sample(page, address):
    page.goto(address)
    page.get_by_role("button", name="Open", exact=True).first.click()
    expect(chart(page, "scores")).to_contain_text("Recommending what is popular")
    unfold(page, "true next item was ranked")
    everyone = downloaded(page, page.get_by_role("button", name="Recommendations for all users"))
    assert everyone.count(b"\n") == 1 + 10 * 671

    go(page, "Attention", r"looks most at “.*\(\d{4}\)”")
    expect(chart(page, "attention").locator(".ytick", has_text="Dumbo (1941)")).to_be_visible()
    chart(page, "overview").locator(".nsewdrag").nth(1).click(
        position={"x": 12, "y": 50}, force=True
    )
    expect(page).to_have_url(re.compile("layer=2"))
    go(page, "Playground", "the model expects")
    first = re.search("expects “(.{10})", lead(page).inner_text())[1]
    page.get_by_role("button", name="Add", exact=True).first.click()
    expect(page.get_by_text(f"21. {first}")).to_be_visible()  # after the 20 of the first user

    go(page, "Embeddings", "9,064 items")
    cloud = chart(page, "embeddings")
    drag(
        page,
        cloud.locator(".nsewdrag").bounding_box(),
        [(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)],
    )
    caught = page.get_by_role("heading", name="In the loop").inner_text()
    rows = downloaded(page, page.get_by_role("button", name="The selection as CSV"))
    assert 0 < rows.count(b"\n") - 1 == int(re.sub(r"\D", "", caught)) < 9064
    cloud.hover()
    assert downloaded(page, cloud.locator("[data-title='Download as SVG']")).startswith(b"<svg")


def test_haegnn_from_uploaded_files_and_typed_structures(page, address):
    page.goto(address)
    press(page, "Use my data")
    page.locator("input[type=file]").set_input_files(
        sorted((SAMPLES / "bibliography").glob("*.csv"))
    )
    says(page, "1,200 authors")
    page.reload()
    press(page, "Next: choose structures")

    box = page.get_by_role("textbox", name="type a meta-path")
    for text, answer in (
        ("ACA", "Authors are not linked to conferences"),
        ("APCPA", "whose papers share a conference"),
        ("APA(C)PA", "share an author and a conference"),
    ):
        box.fill(text)
        box.press("Enter")
        expect(page.get_by_role("paragraph").filter(has_text=answer)).to_be_visible()
        if text != "ACA":
            press(page, "Add to the set")
        expect(box).to_have_value("ACA" if text == "ACA" else "")
    limit_the_epochs(20)
    press(page, "Next: train")
    press(page, "Start")
    press(page, "See the results")
    says(page, r"right [89]\d times in 100")

    unfold(page, "What is mistaken")
    chart(page, "confusion").locator(".nsewdrag").click(position={"x": 10, "y": 10}, force=True)
    opened = page.get_by_role("button", name="See why").first
    name = re.search("“(.*)”", opened.inner_text())[1]
    opened.click()
    says(page, f"“{name}” is put in")
    area = chart(page, "reasons").locator(".nsewdrag")
    labels = page.locator(".textpoint").all_text_contents()
    row = max(place for place, label in enumerate(labels) if "Through the" in label)
    settle(page)
    height = area.bounding_box()["height"] * (row + 0.8) / len(labels)
    area.click(position={"x": 200, "y": height}, force=True)
    expect(page.get_by_role("combobox", name="Reason")).to_have_value(labels[row][5:].strip())
    expect(page.get_by_text("that pass there")).to_be_visible()
    go(page, "Attention", f"“{name}” attends")
    name = click_node(page, "attention", ":not([data-id=centre])").split(" · ")[0]
    says(page, f"“{name}” attends")
    go(page, "Weights", "each carries information")
    go(page, "Embeddings", "1,200 authors")
    expect(page.locator(".legendtext", has_text=name)).to_be_visible()
    before = page.url
    page.mouse.click(*place_of_dot(chart(page, "embeddings"), 7))
    expect(page).not_to_have_url(before)
    page.reload()
    name = page.locator(".legendtext").nth(4).text_content()
    go(page, "Attention", f"“{name}” attends")


def test_structures_built_without_the_keyboard_are_trained_on(page, address):
    page.goto(address)
    press(page, "Use my data")
    page.locator("input[type=file]").set_input_files(
        sorted((SAMPLES / "bibliography").glob("*.csv"))
    )
    press(page, "Next: choose structures")
    box = page.get_by_role("textbox", name="type a meta-path")

    def then(label, text):
        settle(page)
        page.get_by_role("button", name=label, exact=True).click()
        expect(box).to_have_value(text)

    for kind, text in (("paper", "AP"), ("conference", "APC")):
        click_node(page, "schema", f"[data-id={kind}]")
        expect(box).to_have_value(text)
    for label, text in (
        *[("Mirror", "APCPA"), ("Add to the set", ""), ("paper", "AP"), ("term", "APT")],
        *[("Undo", "AP"), ("author", "APA"), ("paper", "APAP"), ("a conference", "APA(C)P")],
        *[("Mirror", "APA(C)PA"), ("Add to the set", "")],
    ):
        then(label, text)
    limit_the_epochs(2)
    press(page, "Next: train")
    says(page, "Ready to train")
    press(page, "Start")
    press(page, "See the results")
    (run,), _ = list_runs()
    assert [one["structure"] for one in run.results["structures"]] == ["APCPA", "APA(C)PA"]
