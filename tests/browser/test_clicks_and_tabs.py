"""What depends on timing, on a second tab, or on where things lie on the screen."""

import re
import time

import pytest
from playwright.sync_api import expect

from core.preparation import prepare
from core.runs.create import create_run
from core.runs.run import list_runs
from core.workspace.datasets import list_datasets
from core.workspace.trash import list_trash
from tests.browser.driving import chart, drag, go, lagging, lead, press, says, settle
from tests.helpers import cycles, events_csv, finished_run, graph_recipe, sequence_recipe, wait_for
from tests.pages.screen import dataset_for


def middle_of(page, button):
    settle(page)
    button.hover()
    box = button.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def click_at(page, place, moment):
    """The click carries its time, as a mouse's does, however late a busy browser gets to it."""
    click = place | {"button": "left", "clickCount": 1, "timestamp": moment}
    session = page.context.new_cdp_session(page)
    for kind in ("mousePressed", "mouseReleased"):
        session.send("Input.dispatchMouseEvent", click | {"type": kind})
    session.detach()


def double_click(page, button, gap):
    place = middle_of(page, button)
    start = time.time()
    for moment in (start, start + gap / 1000):
        click_at(page, place, moment)
        page.wait_for_timeout(gap)
    page.wait_for_timeout(700)
    settle(page)


def ask_to_delete(page, name):
    settle(page)
    page.get_by_test_id("stPopoverButton").filter(has_text="Delete").click()
    return page.get_by_role("button", name=name)


def test_a_double_click_or_a_second_tab_deletes_one_run_and_undo_brings_it_back(
    page, address, tmp_path
):
    runs = [create_run(prepare(graph_recipe(tmp_path))) for _ in range(4)]
    page.goto(f"{address}/runs")
    says(page, "4 runs")
    stale = page.context.new_page()
    stale.goto(page.url)
    says(stale, "4 runs")
    late = ask_to_delete(stale, "Delete this run")
    expect(stale.get_by_text(f"Move “{runs[-1].full_label[:5]}")).to_be_visible()
    page.bring_to_front()  # a tab behind another is drawn once a second
    for gap, left in ((100, 3), (200, 2)):
        double_click(page, ask_to_delete(page, "Delete this run"), gap)
        says(page, f"{left} runs")
    stale.bring_to_front()
    late.click()
    says(stale, "2 runs")
    assert [deleted.id for deleted in list_trash()] == [runs[2].id, runs[3].id]
    page.bring_to_front()
    press(page, "Undo")
    says(page, "3 runs")
    assert [run.id for run in list_runs()[0]] == [run.id for run in runs[2::-1]]


def test_a_double_click_removes_one_structure(page, address, tmp_path):
    structures = ["FSF", "FWF", "FS(W)F", "FSFSF"]
    dataset = dataset_for(graph_recipe(tmp_path, f"structures={structures}"))
    page.goto(f"{address}/structures")
    for removed, gap in enumerate((100, 250), start=1):
        says(page, f"chosen {5 - removed}")
        double_click(page, page.get_by_role("button", name="Remove").first, gap)
        assert dataset.draft()["settings"]["structures"] == structures[removed:]


def test_two_uploads_of_one_name_stay_apart(page, address):
    page.goto(address)
    press(page, "Use my data")
    for users in (30, 40):
        content = events_csv(cycles(users=users)).encode()
        says(page, "Drop your tables")
        settle(page)
        file = {"name": "weekly.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        says(page, f"{users} users")
        if users == 30:
            press(page, "New")
    for tab in ("Profile", "Columns", "Files and recipe"):
        settle(page)
        page.get_by_role("tab", name=tab).click()
        page.wait_for_timeout(500)
        settle(page)
        says(page, "40 users")
    ask_to_delete(page, "Delete this data set").click()
    says(page, "Drop your tables")
    (left,), _ = list_datasets()
    assert prepare(left.recipe()).summary()["users"] == 30


def test_start_refuses_a_wrong_number_and_then_shows_the_curves_and_stop(page, address, tmp_path):
    dataset_for(graph_recipe(tmp_path, "patience=100000"))
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(f"{address}/train")
    says(page, "Ready to train")
    settle(page)
    page.get_by_text("Advanced settings").click()
    epochs = page.get_by_role("spinbutton", name="Epochs")
    start = page.get_by_role("button", name="Start")
    epochs.fill("0")
    start.click(force=True)
    expect(page.get_by_text("Epochs must be at least 1")).to_be_visible()
    assert list_runs()[0] == []
    epochs.fill("99999")
    epochs.press("Enter")
    start.click()
    stop = page.get_by_test_id("stMain").get_by_role("button", name="Stop")
    expect(stop).to_be_in_viewport(ratio=1)
    expect(chart(page, "curves")).to_be_in_viewport(ratio=1)
    assert list_runs()[0][0].recipe.settings.epochs == 99_999


def test_two_clicks_with_typing_between_them_are_no_double_click(page, address, tmp_path):
    dataset_for(graph_recipe(tmp_path))
    page.goto(f"{address}/train")
    says(page, "Ready to train")
    start = page.get_by_role("button", name="Start")
    place = middle_of(page, start)
    epochs = page.get_by_role("spinbutton", name="Epochs")
    epochs.fill("0")
    moment = time.time()
    click_at(page, place, moment)
    expect(start).to_be_disabled()
    epochs.fill("3")
    epochs.press("Enter")
    expect(start).to_be_enabled()
    assert middle_of(page, start) == pytest.approx(place, abs=4)
    click_at(page, place, moment + 0.3)
    wait_for(lambda: list_runs()[0])
    assert [run.recipe.settings.epochs for run in list_runs()[0]] == [3]


@pytest.mark.parametrize("way", ["button", "double click"])
def test_a_link_brings_its_runs_own_menu_and_a_lasso_can_be_cleared(page, address, tmp_path, way):
    run = finished_run(sequence_recipe(tmp_path))
    dataset_for(graph_recipe(tmp_path))
    page.goto(f"{address}/embeddings?run={run.id}&method=PCA")
    area = chart(page, "embeddings").locator(".nsewdrag")
    menu = page.get_by_test_id("stSidebarNav").inner_text()
    assert ("Playground" in menu, "Weights" in menu, "Structures" in menu) == (True, False, False)
    settle(page)
    drag(page, area.bounding_box(), [(0.1, 0.1), (0.6, 0.1), (0.6, 0.9), (0.1, 0.9)])
    caught = page.get_by_role("heading", name="In the loop")
    expect(caught).to_be_visible()
    settle(page)
    if way == "button":
        press(page, "Clear the selection")
    else:
        area.dblclick(position={"x": 3, "y": 3}, force=True)
    expect(caught).to_have_count(0)
    expect(page.locator(".selectionlayer path")).to_have_count(0)


@pytest.mark.parametrize("gap", [50, 400])
def test_a_click_right_after_choosing_a_preset_changes_only_its_own_value(
    page, address, tmp_path, gap
):
    dataset = dataset_for(graph_recipe(tmp_path))
    before = dataset.draft()["settings"]
    page.goto(f"{address}/train")
    says(page, "Ready to train")
    settle(page)
    page.get_by_role("combobox", name="Preset").click()
    page.get_by_role("option", name="paper").click()
    page.wait_for_timeout(gap)
    page.get_by_test_id("stNumberInputStepUp").nth(1).click()
    wait_for(lambda: "seed" in dataset.draft()["settings"])
    settle(page)
    assert dataset.draft()["settings"] == before | {"preset": "paper", "seed": 1}


def test_fields_that_the_server_has_already_replaced_change_nothing(page, address, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path))
    before = dataset.draft()["settings"]
    page.goto(f"{address}/train")
    with lagging(page, "Ready to train"):
        page.get_by_role("combobox", name="Preset").click()
        page.get_by_role("option", name="paper").click()
        wait_for(lambda: dataset.draft()["settings"].get("preset") == "paper")
        page.wait_for_timeout(3000)  # for the server to finish drawing
        page.get_by_test_id("stNumberInputStepUp").nth(1).click()
        wait_for(lambda: "seed" in dataset.draft()["settings"])
    assert dataset.draft()["settings"] == before | {"preset": "paper", "seed": 1}


def test_a_double_click_takes_one_value_from_a_list_and_one_option(page, address, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path, "features_from=['FS', 'FW', 'FSF']"))
    before = dataset.draft()["settings"]
    page.goto(f"{address}/structures")
    says(page, "chosen 3")
    double_click(page, page.get_by_role("button", name="Remove FS", exact=True), 150)
    go(page, "Train", "Ready to train")
    page.get_by_role("combobox", name="Preset").click()
    double_click(page, page.get_by_role("option", name="paper"), 150)
    changed = {"features_from": ["FW", "FSF"], "preset": "paper"}
    assert dataset.draft()["settings"] == before | changed


def test_back_undoes_the_first_choice_on_a_screen(page, address, tmp_path):
    dataset_for(graph_recipe(tmp_path))
    create_run(prepare(graph_recipe(tmp_path)))
    page.goto(address)
    go(page, "Runs", "1 run")
    page.get_by_text("Trash", exact=True).click()
    says(page, "trash is empty")
    settle(page)
    page.go_back()
    says(page, "1 run")


def test_each_press_of_back_undoes_one_choice(page, address, tmp_path):
    run = finished_run(sequence_recipe(tmp_path))
    page.goto(f"{address}/playground?run={run.id}&node=u3")
    seen = []
    for action in ("Add", "Remove", "See why", None):
        says(page, "expects" if action else "As the next item")
        settle(page)
        page.wait_for_timeout(500)
        seen.append((page.url, lead(page).inner_text()))
        if action:
            page.get_by_role("button", name=action, exact=True).last.click()
            page.wait_for_url(lambda url: url != seen[-1][0])
    for url, sentence in seen[-2::-1]:
        page.go_back()
        expect(lead(page)).to_have_text(sentence)
        settle(page)
        assert page.url == url


def test_back_and_forward_move_between_the_steps_of_a_walkthrough(page, address, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    page.goto(f"{address}/how_it_works?run={run.id}")
    title = page.locator(".walkthrough h3")
    for step in (2, 3):
        press(page, "Next step")
        page.wait_for_url(f"**step=story-{step}*")
        settle(page)
    for move, step in ((page.go_back, 2), (page.go_back, 1), (page.go_forward, 2)):
        move()
        expect(title).to_contain_text(f"{step}. ")
        settle(page)


def test_a_choice_opens_its_fold_and_goes_when_that_is_closed(page, address, tmp_path):
    page.goto(f"{address}/results?run={finished_run(graph_recipe(tmp_path)).id}&cell=1-1")
    opened = page.get_by_text("were taken for")
    expect(opened).to_be_visible()
    page.get_by_text("What is mistaken for what").click()
    expect(page).not_to_have_url(re.compile("cell="))
    expect(opened).to_have_count(0)
    settle(page)
    page.go_back()
    expect(opened).to_be_visible()
