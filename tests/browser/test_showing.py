"""Reports, presenting, and an app that is killed."""

from xml.etree.ElementTree import fromstring

import pandas as pd
from playwright.sync_api import expect

from core.jobs.samples import open_sample
from core.report.reports import report
from core.runs.run import list_runs
from core.workspace.samples import SAMPLES
from tests.browser.driving import (
    chart,
    cut_off,
    downloaded,
    jobs_in,
    painted_pixels,
    press,
    says,
    serving_app,
    settle,
    unfold,
)
from tests.helpers import finished_run, free_port, graph_recipe, wait_for
from tests.pages.screen import dataset_for


def test_a_report_opens_and_prints_without_the_server_or_any_network(
    page, offline_page, address, tmp_path
):
    run = open_sample(next(one for one in SAMPLES if one.path == "bibliography/haegnn.toml"))
    page.goto(f"{address}/results?run={run.folder.name}")
    chart(page, "scores")
    settle(page)
    press(page, "Report")
    expect(page.get_by_text("It shows names from your data")).to_be_visible()
    content = downloaded(page, page.get_by_role("button", name="Download the report"))
    assert len(content) < 10_000_000
    (tmp_path / "report.html").write_bytes(content)
    page = offline_page
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".chart.js-plotly-plot")).to_have_count(11)
    assert painted_pixels(page.locator("canvas.dots")) > 1200
    assert page.pdf().count(b"/Type /Page\n") > 1


def test_a_presentation_leads_through_the_screens_and_refuses_an_upload(
    page, presenting_address, tmp_path
):
    recipe = graph_recipe(tmp_path)
    pd.read_csv(tmp_path / "films.csv").assign(title="<b>x</b> $a$").to_csv(
        tmp_path / "films.csv", index=False
    )
    run = finished_run(recipe)
    address = presenting_address
    page.goto(address)
    press(page, "Start the talk")
    stage = page.locator(".stage")
    expect(stage).to_contain_text("What a model learned")
    page.goto(f"{address}/question?run={run.id}&stop=run-1")  # as an earlier release wrote it
    expect(stage).to_contain_text("can a model tell whether")
    page.keyboard.press("ArrowRight")
    expect(stage).to_contain_text("times in 100")
    expect(page.get_by_role("combobox")).to_have_count(0)
    press(page, "Try it live")
    says(page, "times in 100")
    page.get_by_role("link", name="Attention").click()
    says(page, r"“<b>x</b> \$a\$” attends")
    unfold(page, "Head by head")
    expect(chart(page, "heads").locator("g.ytick").first).to_contain_text("<b>x</b> $a$")
    expect(page.get_by_role("button", name="CSV")).to_have_count(0)
    refusal = page.request.put(f"{address}/_stcore/upload_file/session/file", data="x")
    assert (refusal.status, "presenting" in refusal.text()) == (403, True)
    page.goto(f"{address}/data")
    says(page, "Choose a talk")
    expect(page.locator("input[type=file]")).to_have_count(0)


def test_training_goes_on_while_the_app_is_killed_and_started_again(page, workspace, tmp_path):
    dataset_for(graph_recipe(tmp_path, "epochs=100000", "patience=100000"))
    port = free_port()  # one for both, so that the browser can use its cache
    try:
        with serving_app(tmp_path / "server.log", port=port) as address:
            page.goto(f"{address}/train")
            page.get_by_role("button", name="Start").dblclick()
            says(page, r"Epoch \d+ of")
        (run,), _ = list_runs()
        epochs = len(run.progress().epochs)
        wait_for(lambda: len(run.progress().epochs) > epochs)
        (worker,) = jobs_in(workspace)
        worker.suspend()  # it would take a core from the server that starts
        with serving_app(tmp_path / "server.log", port=port) as address:
            page.goto(f"{address}/train")
            page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
            worker.resume()
            says(page, "was stopped after")
    finally:
        for run in list_runs()[0]:
            run.stop()


def test_stepping_and_pointing_need_no_server_and_a_pinned_step_comes_back(
    page, offline_page, address, presenting_address, tmp_path
):
    run = finished_run(graph_recipe(tmp_path))
    page.goto(f"{address}/how_it_works?run={run.id}")
    page.get_by_role("button", name="Next step").dblclick()
    page.wait_for_url("**step=story-3*")
    settle(page)
    page.get_by_role("button", name="2. Neighbours").click()
    page.get_by_role("button", name="Show the numbers").click()
    page.get_by_role("button", name="Its paths are counted").click()
    page.wait_for_url("**step=3*")
    settle(page)
    press(page, "Pin")
    page.get_by_label("What do you want to say").fill("Counting <i>paths</i>")
    page.get_by_role("button", name="Pin it for the talk").click()
    expect(page.get_by_text("This picture is pinned")).to_be_visible()
    steps = page.locator(".walkthrough")
    with cut_off(page):
        steps.locator("figure").last.locator("td").nth(1).dispatch_event("pointerenter")
        expect(steps.locator("td.source").first).to_be_attached()
        steps.get_by_role("button", name="Next step").dispatch_event("click")
        expect(steps.locator("h3")).to_have_text("3. Listening")
        expect(steps.locator("h4")).to_have_text("Layer 1: Neighbours are averaged")
    (tmp_path / "report.html").write_text(report([run]), encoding="utf-8")
    offline_page.goto((tmp_path / "report.html").as_uri())
    expect(offline_page.get_by_role("heading", name="Counting <i>paths</i>")).to_be_visible()
    expect(offline_page.locator(".walkthrough h4")).to_have_text("Its paths are counted")
    page.goto(presenting_address)
    press(page, "Start the talk")
    expect(page.locator(".stage .line")).to_have_text("Counting <i>paths</i>")
    expect(page.locator(".stage .staged > p")).to_contain_text("Multiplying the tables")


def test_a_network_downloads_as_svg_under_a_name_that_says_what_it_is(page, address, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    page.goto(f"{address}/attention?run={run.id}&node=f7")
    drawing = page.locator(".network[data-name=attention]")
    drawing.hover()
    with page.expect_download() as download:
        drawing.get_by_role("button", name="SVG").click()
    assert download.value.suggested_filename.endswith(f"{run.id[-4:]}-attention-f7.svg")
    assert "Film 7" in "".join(fromstring(download.value.path().read_bytes()).itertext())
