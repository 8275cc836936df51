"""With a height, a walkthrough is one step's sentence and picture, as a slide needs it."""

from core.report.page import render
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from tests.helpers import finished_run, graph_recipe

EACH_STEP = """([content, width, height, size]) => {
  const holder = document.body.appendChild(document.createElement("div"));
  holder.style.width = `${width}px`;
  const theme = { text: "#000", background: "#fff", font: "sans-serif", size };
  const { count, show } = drawSteps(holder, JSON.parse(content), theme, { height });
  return Array.from({ length: count }, (_, step) => {
    show(step);
    const room = holder.querySelector(".room").getBoundingClientRect();
    const picture = holder.querySelector(".room > *").getBoundingClientRect();
    return {
      sentence: holder.querySelector("p").textContent,
      size: [holder.scrollWidth, holder.scrollHeight],
      fits: picture.height > 0 && picture.height < room.height + 2,
      buttons: holder.querySelectorAll("button").length,
    };
  });
}"""


def test_each_step_fills_its_height_and_a_pinned_step_of_the_numbers_is_alone(
    offline_page, tmp_path
):
    opened = OpenedRun(finished_run(graph_recipe(tmp_path)))
    story, counting = (
        view_of(opened, "how_it_works", address).picture.content for address in ({}, {"step": "3"})
    )
    page = offline_page
    page.set_content(render("A page with the scripts", []))
    for width, height, size in ((390, 480, 14), (1800, 800, 26)):
        scenes = page.evaluate(EACH_STEP, [story, width, height, size])
        (pinned,) = page.evaluate(EACH_STEP, [counting, width, height, size])
        assert len({scene["sentence"] for scene in scenes}) == 6
        assert "counts the instances" in pinned["sentence"]
        for step in (*scenes, pinned):
            assert (step["size"], step["fits"], step["buttons"]) == ([width, height], True, 0)
