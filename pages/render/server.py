"""What the web server does besides Streamlit: it serves the chart library, and turns away other sites."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from camebench_core.workspace.launch import is_loopback


def is_local() -> bool:
    """Whether only this machine can reach the app, so that its visitor is its owner."""
    return is_loopback(st.get_option("server.address"))


async def _plotly(request: Request) -> FileResponse:
    package = find_spec("plotly")
    folder = Path(package.origin if package and package.origin else "").parent
    return FileResponse(folder / "package_data" / "plotly.min.js", headers={"Cache-Control": "max-age=86400"})


class _OwnSiteOnly:
    """Another site can point its own name at 127.0.0.1, or open a socket to it. Streamlit checks less than this."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not is_local() or _is_own(Headers(scope=scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("This app only answers at localhost.", 403)(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    sites = [f"//{headers.get('host', '')}", *headers.getlist("origin")]
    try:
        return all(is_loopback(urlsplit(site).hostname) for site in sites)
    except ValueError:
        return False


ROUTES = [Route("/vendor/plotly.js", _plotly)]
MIDDLEWARE = [Middleware(_OwnSiteOnly)]
