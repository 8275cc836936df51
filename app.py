"""Navigation. Start with `python launch.py`, or `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from core.models.model import SCREENS as OF_SOME_MODELS
from core.models.model import AnyModel
from core.models.registry import MODELS
from core.wording import title_of
from core.workspace.presenting import is_presenting
from pages.widgets.shared import selection
from pages.widgets.shared.naming import keep_names_in_step
from pages.widgets.shared.notices import show_notice
from pages.widgets.shared.page import mount_page_script
from pages.widgets.shared.preloading import drawing, preload
from pages.widgets.shared.routes import ASSETS, MIDDLEWARE, ROUTES
from pages.widgets.shared.text import TOUR, problems_shown, show_fault
from pages.widgets.talk.player import back_to_the_talk
from pages.widgets.views.pinning import offer_no_pins

MENU = {
    "": ("home",),
    "Prepare": ("data", "explore", "structures", "train"),
    "Understand": (
        "results",
        "why",
        "how_it_works",
        "attention",
        "weights",
        "embeddings",
        "playground",
    ),
    "Use": ("predict", "talk", "runs"),
}
ICONS = {
    "home": "home",
    "start": "home",
    "question": "contact_support",
    "data": "table",
    "explore": "hub",
    "structures": "schema",
    "train": "play_circle",
    "results": "leaderboard",
    "why": "help",
    "how_it_works": "function",
    "attention": "visibility",
    "playground": "experiment",
    "weights": "balance",
    "embeddings": "scatter_plot",
    "predict": "online_prediction",
    "runs": "list",
    "talk": "co_present",
}


def is_in_menu(screen: str, model: AnyModel | None) -> bool:
    """Before a model is chosen, the menu has the screens that all models have."""
    if screen == "question":  # an earlier release's address, which leads to a talk
        return False
    models = [model] if model else MODELS.values()
    return screen not in OF_SOME_MODELS or all(screen in one.screens for one in models)


def main() -> None:
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    st.html(ASSETS / "style.css")
    with drawing(), problems_shown():
        model = selection.restore()
        menu = {"": TOUR} if is_presenting() else MENU
        pages = {
            name: st.Page(
                f"pages/{name}.py",
                title=title_of(name),
                icon=f":material/{ICONS[name]}:",
                visibility="visible" if is_in_menu(name, model) else "hidden",
            )
            for names in menu.values()
            for name in names
        }
        sections = {title: [pages[name] for name in names] for title, names in menu.items()}
        page = st.navigation(
            sections, position="top" if is_presenting() else "sidebar", expanded=True
        )
        screen = next(name for name in pages if pages[name] is page)
        st.set_page_config(page_title=f"{page.title} · PathLens")
        mount_page_script(page.title, screen == next(iter(pages)))
        keep_names_in_step()
        show_notice(page.title)
        back_to_the_talk(screen)
        offer_no_pins()
        page.run()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    preload()
    yield


app = st.App(
    main, lifespan=lifespan, routes=ROUTES, middleware=MIDDLEWARE, on_script_error=show_fault
)

if __name__ == "__main__":  # as a plain script, which is how Streamlit's AppTest runs it
    main()
