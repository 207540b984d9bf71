"""The Streamlit entry point: `streamlit run app.py`."""

import streamlit as st

from pages.panels import shell
from pages.render import server


def main() -> None:
    shell.run_app()


# As an `st.App`, this file also runs for a first request that goes straight to a page.
app = st.App(main, lifespan=server.print_link, routes=server.ROUTES, middleware=server.MIDDLEWARE)
