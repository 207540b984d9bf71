"""Charts as files. The server makes one only when its link is clicked, so that no other click pays for it."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from camebench_core.charts.printing import printed
from camebench_core.charts.style import Figure
from camebench_core.export.tables import as_csv

Build = Callable[[], tuple[Figure, list[dict[str, Any]]]]
"""Gives the figure and its data."""


@dataclass
class _Offer:
    token: str
    build: Build


_OFFERS: WeakValueDictionary[str, _Offer] = WeakValueDictionary()
"""Each lasts as long as its tab's session."""


def links(name: str, build: Build) -> Markup:
    own: dict[str, _Offer] = st.session_state.setdefault("charts", {})
    offer = own.setdefault(name, _Offer(secrets.token_urlsafe(12), build))
    offer.build, _OFFERS[offer.token] = build, offer
    buttons = "".join(f'<button type="button" value="{form.lower()}">{form}</button>' for form in ("SVG", "PNG", "CSV"))
    menu = Markup('<span class="save" data-offer="{}" data-name="{}" title="Download this chart">↓{}</span>')
    return menu.format(offer.token, name, Markup(buttons))


def chart_files(request: Request) -> Response:
    if (offer := _OFFERS.get(request.path_params["token"])) is None:
        return Response(status_code=404)
    figure, rows = offer.build()
    files = {"figure": printed(figure), "csv": as_csv(rows) if rows else ""}
    return JSONResponse(files, headers={"Cache-Control": "no-store"})
