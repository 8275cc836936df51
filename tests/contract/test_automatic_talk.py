import re

from core.screens.screens import view_of
from core.talk.automatic import automatic_talk
from core.talk.slides import GONE, slide_of
from core.talk.sources import OF_A_RUN, Sources
from core.views.blocks import Picture, flattened, picture_key
from core.wording import per_100
from core.workspace.pins import Pin


def test_the_automatic_talk_tells_the_whole_story(run):
    sources = Sources()
    pins = automatic_talk(run, sources)
    screens = [pin.screen for pin in pins]
    assert screens[:4] == ["title", "data", "question", "results"]
    assert screens[-1] == "text"
    own = {"how_it_works", "why", "weights", "embeddings"} & set(run.model.screens)
    assert own <= set(screens)
    slides = [slide_of(pin, sources) for pin in pins]
    assert len({slide.line for slide in slides if slide.line.endswith(".")}) == len(slides)
    assert all(slide.picture for slide in slides if slide is not slides[2])

    results = run.evaluation
    best = max(scores[results.plain_metric] for scores in results.baselines.values())
    assert f"gets {per_100(best)} in 100" in slides[3].line
    assert slides[screens.index("why")].headline == view_of(sources.take(run), "why", {}).headline


def test_each_picture_of_each_screen_is_a_slide_of_its_own(run):
    sources = Sources()
    address = {"run": run.id}
    for screen in OF_A_RUN:
        view = sources.view(screen, address)
        blocks = flattened([view.picture, *view.blocks])
        keys = [picture_key(block) for block in blocks if isinstance(block, Picture)]
        assert len(set(keys)) == len(keys), screen
        for key in keys:
            slide = slide_of(Pin(screen=screen, view=address, picture=key), sources)
            assert (slide.picture["type"], GONE in slide.note) == (key.partition("-")[0], False)


def test_the_automatic_talk_explains_what_its_pictures_show(run):
    sources = Sources()
    slides = {
        pin.view.get("part", pin.screen): slide_of(pin, sources)
        for pin in automatic_talk(run, sources)
    }
    figures = {name: (one.picture or {}).get("figure", "") for name, one in slides.items()}
    assert not [
        name for name, figure in figures.items() if re.search(r"\((NDCG|MRR|Macro)", figure)
    ]
    assert ("a program that learns" in slides["score"].line) == bool(run.evaluation.blend)
    if "signals" in slides:
        first = max(run.evaluation.blend, key=lambda one: one.adds)
        share = first.adds / run.evaluation.test[run.evaluation.metric]
        assert f"{round(100 * share)}%" in figures["signals"]
        assert "error_x" not in figures["signals"]
    if "verdicts" in slides:
        assert ("orange mark" in slides["verdicts"].line) == ("line-ns" in figures["verdicts"])
    if "embeddings" in slides:
        dots = slides["embeddings"]
        assert ("Colour by: " in dots.note) == bool(dots.picture["legend"])
