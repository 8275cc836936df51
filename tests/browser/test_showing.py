"""Reports, presenting, and an app that is killed."""

import pandas as pd
from playwright.sync_api import expect

import core
from core.runs.run import list_runs
from tests.browser.driving import browsing, chart, downloaded, press, says, serving_app, settle
from tests.helpers import SAMPLES, graph_recipe, wait_for
from tests.pages.screen import dataset_for


def test_a_report_opens_and_prints_with_the_server_stopped_and_the_network_off(tmp_path):
    run = core.train(SAMPLES / "bibliography" / "haegnn.toml")
    with browsing() as page, serving_app(tmp_path / "server.log") as address:
        page.goto(f"{address}/results?run={run.folder.name}")
        chart(page, "confusion")
        settle(page)
        press(page, "Report")
        expect(page.get_by_text("It shows names from your data")).to_be_visible()
        content = downloaded(page, page.get_by_role("button", name="Download the report"))
    assert len(content) < 10_000_000
    (tmp_path / "report.html").write_bytes(content)
    with browsing(offline=True) as page:
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".chart.js-plotly-plot")).to_have_count(8)
        expect(page.locator(".scatterlayer .point").nth(1199)).to_be_attached()
        assert page.pdf().count(b"/Type /Page\n") > 1


def test_a_presentation_leads_through_the_screens_and_refuses_an_upload(tmp_path):
    recipe = graph_recipe(tmp_path)
    pd.read_csv(tmp_path / "films.csv").assign(title="<b>x</b> $a$").to_csv(
        tmp_path / "films.csv", index=False
    )
    core.train(recipe)
    with browsing() as page, serving_app(tmp_path / "server.log", "--present") as address:
        page.goto(address)
        press(page, "Show")
        for screen in ("Why", "Weights", "Attention"):
            press(page, f"Next: {screen}")
            page.wait_for_timeout(500)  # sooner, and in the same place, is a double click
        says(page, r"“<b>x</b> \$a\$” attends")
        expect(chart(page, "heads").locator("g.xtick").first).to_contain_text("<b>x</b> $a$")
        expect(page.get_by_role("button", name="CSV")).to_have_count(0)
        refusal = page.request.put(f"{address}/_stcore/upload_file/session/file", data="x")
        assert (refusal.status, "presenting" in refusal.text()) == (403, True)
        page.goto(f"{address}/data")
        says(page, "Choose a result")
        expect(page.locator("input[type=file]")).to_have_count(0)


def test_training_goes_on_while_the_app_is_killed_and_started_again(tmp_path):
    dataset_for(graph_recipe(tmp_path, "epochs=100000", "patience=100000"))
    try:
        with browsing() as page, serving_app(tmp_path / "server.log") as address:
            page.goto(f"{address}/train")
            page.get_by_role("button", name="Start").dblclick()
            says(page, r"Epoch \d+ of")
        (run,), _ = list_runs()
        epochs = len(run.progress().epochs)
        wait_for(lambda: len(run.progress().epochs) > epochs)
        with browsing() as page, serving_app(tmp_path / "server.log") as address:
            page.goto(f"{address}/train")
            page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
            says(page, "was stopped after")
    finally:
        for run in list_runs()[0]:
            run.stop()
