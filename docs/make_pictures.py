"""Make the README's animation and pictures from the samples: `python -m docs.make_pictures`.

It needs Chromium and the packages of the tests.
"""

import io
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page

from core.jobs.samples import open_sample
from core.workspace.samples import SAMPLES
from tests.browser.driving import browsing, layout_faults, serving_app

HERE = Path(__file__).parent
WIDTH = 1440
HEIGHT = 1060
FRAME_WIDTH = 860
FRAME_MILLISECONDS = 2600


def picture(page: Page, address: str) -> Image.Image:
    page.goto(address)
    page.wait_for_selector(".st-key-lead")
    layout_faults(page)  # waits until everything is drawn
    page.wait_for_selector("[data-testid=stProgress]", state="detached")
    faults = layout_faults(page)
    if faults:
        raise SystemExit(f"{address} is not fit to be shown: {faults}")
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ["PATHLENS_HOME"] = folder
        samples = {sample.path: sample for sample in SAMPLES}
        films = open_sample(samples["movies/sasrec.toml"]).id
        papers = open_sample(samples["bibliography/haegnn.toml"]).id
        with browsing() as page, serving_app(Path(folder, "server.log")) as address:
            page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
            views = {
                "home": "",
                "results": f"results?run={papers}",
                "explore": f"explore?run={films}",
                "steps": f"how_it_works?run={papers}&step=story-2",
                "why": f"why?run={films}",
                "how-it-works": f"how_it_works?run={films}&step=story-3",
                "map": f"embeddings?run={films}",
            }
            pictures = {name: picture(page, f"{address}/{view}") for name, view in views.items()}
    for name in ("why", "how-it-works"):
        pictures[name].quantize(128).save(HERE / f"{name}.png", optimize=True)
    size = FRAME_WIDTH, FRAME_WIDTH * HEIGHT // WIDTH
    first, *others = (one.resize(size, Image.Resampling.LANCZOS) for one in pictures.values())
    first.save(
        HERE / "tour.gif", save_all=True, append_images=others, duration=FRAME_MILLISECONDS, loop=0
    )


if __name__ == "__main__":
    main()
