import re

from playwright.sync_api import expect

from tests.browser.driving import says, settle
from tests.helpers import finished_run, sequence_recipe


def test_the_search_box_works_by_keyboard_mouse_and_touch(touch_page, address, tmp_path):
    run = finished_run(sequence_recipe(tmp_path))
    page = touch_page
    page.goto(f"{address}/playground?run={run.id}")
    user = page.get_by_role("combobox", name="history of user")
    user.click()
    expect(page.get_by_role("option")).to_have_count(50)
    page.keyboard.type("nobody")
    expect(page.get_by_text("Nothing matches “nobody”.")).to_be_visible()
    user.fill("U11")
    expect(page.get_by_role("option")).to_have_count(11)
    assert "node=" not in page.url
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**node=u110*")
    expect(user).to_have_value("u110")
    settle(page)
    for typed in ("u45", "u77"):  # each replaces the last, though that was the whole name
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        page.wait_for_url(f"**node={typed}*")
        settle(page)

    history = page.get_by_role("listitem").filter(has_text="Remove")
    adding = page.get_by_role("combobox", name="Add an item")
    adding.fill("i20")
    adding.press("Enter")  # before the matches have come
    expect(history.last).to_contain_text(". i20")
    settle(page)
    expect(adding).to_have_value("")
    adding.fill("i4")
    page.get_by_role("option", name="i4", exact=True).tap()
    expect(history.last).to_contain_text(". i4")


def test_the_server_hears_of_options_in_view_and_of_one_pointed_at(page, address, tmp_path):
    page.goto(f"{address}/why?run={finished_run(sequence_recipe(tmp_path)).id}")
    keep = """() => {
        const ask = fetch;
        window.heard = [];
        window.fetch = (to, ...more) => {
            if (`${to}`.startsWith("pointed?")) heard.push(new URL(to, location).searchParams);
            return ask(to, ...more);
        };
    }"""
    has_heard = """([label, option]) =>
        heard.some((query) => query.get("label") === label && query.get("option") === option)"""
    says(page, "The strongest reason")
    page.evaluate(keep)
    options = page.get_by_role("option")
    for label in ("Compared with", "User"):
        page.keyboard.press("Escape")
        page.get_by_role("combobox", name=label, exact=True).click()
        page.wait_for_function(has_heard, arg=[label, options.nth(3).inner_text().split()[0]])
    far = ["User", options.nth(30).inner_text().split()[0]]
    assert not page.evaluate(has_heard, far)
    options.nth(30).hover()
    page.wait_for_function(has_heard, arg=far)
    assert "node=" not in page.url


def test_a_choice_goes_along_to_a_screen_that_is_opened_at_the_same_moment(page, address, tmp_path):
    page.goto(f"{address}/why?run={finished_run(sequence_recipe(tmp_path)).id}")
    page.get_by_role("combobox", name="User", exact=True).click()
    link = page.get_by_test_id("stSidebarNavLink").filter(has_text="Attention").element_handle()
    page.get_by_role("option").first.evaluate("(one, link) => (one.click(), link.click())", link)
    says(page, "looks most at")
    expect(page).to_have_url(re.compile(r"/attention\?.*node=u0"))


def test_a_page_is_run_again_once_its_connection_is_back(page, address):
    page.goto(f"{address}/runs")
    says(page, "No model has been trained")
    settle(page)
    with page.expect_websocket() as reopened:
        page.evaluate("socket.close()")
    reopened.value.wait_for_event("framesent", lambda frame: b"reconnected" in frame)
