"""Charts as files. The server makes one only when its link is clicked, so that no other click pays for it."""

import secrets
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from camebench_core.charts.exporting import printed
from camebench_core.charts.style import Figure
from camebench_core.export.tables import as_csv
from pages.state.memo import per_tab

Build = Callable[[], tuple[Figure, list[dict[str, Any]]]]
"""Gives the figure and its data."""


_OFFERS: WeakValueDictionary[str, Build] = WeakValueDictionary()
"""Each lasts as long as its tab's session."""


def links(name: str, build: Build) -> Markup:
    token = per_tab(f"chart-token-{name}", lambda: secrets.token_urlsafe(12))
    _OFFERS[token] = st.session_state[f"chart-{name}"] = build
    buttons = "".join(f'<button type="button" value="{form.lower()}">{form}</button>' for form in ("SVG", "PNG", "CSV"))
    menu = Markup('<span class="save" data-offer="{}" data-name="{}" title="Download this chart">↓{}</span>')
    return menu.format(token, name, Markup(buttons))


def chart_files(request: Request) -> Response:
    if (build := _OFFERS.get(request.path_params["token"])) is None:
        return Response(status_code=404)
    figure, rows = build()
    files = {"figure": printed(figure), "csv": as_csv(rows) if rows else ""}
    return JSONResponse(files, headers={"Cache-Control": "no-store"})
