from playwright.sync_api import expect

from tests.browser.driving import click_node, layout_faults, new_page, press, says, settle
from tests.data.networks.racing import racing_recipe
from tests.pages.screen import dataset_for


def test_links_are_confirmed_removed_and_added_on_the_picture(browser, address, folder):
    recipe = racing_recipe(results={"unsure": {"statusId": ["status"]}})
    dataset = dataset_for(recipe.located(folder))
    with new_page(browser) as page:
        page.set_viewport_size({"width": 1366, "height": 768})
        page.goto(f"{address}/data?data={dataset.id}")
        says(page, "From 6 tables")
        label = page.locator(".network .link[data-id*=statusId] text")
        expect(label).to_have_text("100%?")
        expect(page.locator(".network-frame")).to_be_in_viewport(ratio=1)
        settle(page)
        label.click()
        expect(label).to_have_text("100%")
        settle(page)
        label.click()
        press(page, "Remove the link")
        expect(label).to_have_count(0)
        settle(page)
        page.locator("[class*=point-statusId]").get_by_role("button").click()
        expect(page.get_by_text("Click the table that")).to_be_visible()
        click_node(page, "tables", "[data-id='table:status.csv']")
        expect(label).to_have_text("100%")
        assert dataset.draft()["data"]["tables"][4]["nodes"]["statusId"] == "status"
        for width in (1366, 390):
            page.set_viewport_size({"width": width, "height": 768})
            assert layout_faults(page) == []
