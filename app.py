"""Navigation. Start with `python launch.py`, or `streamlit run app.py`."""

import streamlit as st

from pages.widgets import selection
from pages.widgets.components import ASSETS, VENDOR_ROUTES
from pages.widgets.text import problems_shown, show_fault

SCREENS = {
    "home": "home",
    "data": "table",
    "structures": "schema",
    "train": "play_circle",
    "results": "leaderboard",
    "attention": "visibility",
    "playground": "experiment",
    "weights": "balance",
    "embeddings": "scatter_plot",
}
ONLY_FOR = {"structures": "haegnn", "weights": "haegnn", "playground": "sasrec"}


def main() -> None:
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    st.html(ASSETS / "style.css")
    with problems_shown():
        model = selection.restore()
        pages = [
            st.Page(
                f"pages/{name}.py",
                title=name.capitalize(),
                icon=f":material/{icon}:",
                visibility="visible" if ONLY_FOR.get(name, model) == model else "hidden",
            )
            for name, icon in SCREENS.items()
        ]
        page = st.navigation(pages)
        st.set_page_config(page_title=f"{page.title} · PathLens")
        page.run()


app = st.App(main, routes=VENDOR_ROUTES, on_script_error=show_fault)

if __name__ == "__main__":  # as a plain script, which is how Streamlit's AppTest runs it
    main()
