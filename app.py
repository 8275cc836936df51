"""Navigation. Start with `python launch.py`, or `streamlit run app.py`."""

import streamlit as st

from core.models import MODELS, Model
from core.workspace.presenting import is_presenting
from pages.widgets.shared import selection
from pages.widgets.shared.notices import show_notice
from pages.widgets.shared.page import mount_page_script
from pages.widgets.shared.routes import ASSETS, MIDDLEWARE, VENDOR_ROUTES
from pages.widgets.shared.text import TOUR, problems_shown, show_fault

SCREENS = {
    "home": "home",
    "start": "home",
    "data": "table",
    "structures": "schema",
    "train": "play_circle",
    "results": "leaderboard",
    "why": "help",
    "attention": "visibility",
    "playground": "experiment",
    "weights": "balance",
    "embeddings": "scatter_plot",
    "predict": "online_prediction",
    "runs": "list",
}
OF_SOME_MODELS = {screen for model in MODELS.values() for screen in model.screens}


def is_in_menu(screen: str, model: Model | None) -> bool:
    """Before a model is chosen, the menu has the screens that all models have."""
    models = [model] if model else MODELS.values()
    return screen not in OF_SOME_MODELS or all(screen in one.screens for one in models)


def main() -> None:
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    st.html(ASSETS / "style.css")
    with problems_shown():
        model = selection.restore()
        names = TOUR if is_presenting() else [name for name in SCREENS if name != "start"]
        pages = [
            st.Page(
                f"pages/{name}.py",
                title=name.capitalize(),
                icon=f":material/{SCREENS[name]}:",
                visibility="visible" if is_in_menu(name, model) else "hidden",
            )
            for name in names
        ]
        page = st.navigation(pages, position="top" if is_presenting() else "sidebar")
        st.set_page_config(page_title=f"{page.title} · PathLens")
        mount_page_script(page.title)
        show_notice(page.title)
        onward = [one for one in pages[pages.index(page) + 1 :] if one.visibility == "visible"]
        if is_presenting() and page is not pages[0]:
            after = (onward or pages)[0]
            if st.container(key="next").button(f"Next: {after.title}", type="primary"):
                st.switch_page(after)
        page.run()


app = st.App(main, routes=VENDOR_ROUTES, middleware=MIDDLEWARE, on_script_error=show_fault)

if __name__ == "__main__":  # as a plain script, which is how Streamlit's AppTest runs it
    main()
