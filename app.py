"""The Streamlit entry point: `streamlit run app.py`."""

import streamlit as st

from pages.render import server
from pages.state.preload import preload


def main() -> None:
    preload().join()
    from pages.panels import shell

    shell.run_app()


preload()
# As an `st.App`, this file also runs for a first request that goes straight to a page.
app = st.App(main, lifespan=server.print_link, routes=server.ROUTES, middleware=server.MIDDLEWARE)
