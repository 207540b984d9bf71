"""What the web server does besides Streamlit: it serves the chart library, and turns away other sites."""

from collections.abc import Sequence
from fnmatch import fnmatch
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

from camebench_core.services.launch import is_loopback

_REFUSAL = "This app only answers at localhost. Behind a proxy, name its host in STREAMLIT_SERVER_ALLOWED_HOSTS."


def is_local() -> bool:
    """Whether only this machine can reach the app, so that its visitor is its owner."""
    return _listens_on_loopback() and all(map(is_loopback, _allowed_hosts()))


def _listens_on_loopback() -> bool:
    return is_loopback(st.get_option("server.address"))


def _allowed_hosts() -> Sequence[str]:
    """Beside the local names, those by which a proxy serves the app."""
    return [host.lower() for host in st.get_option("server.allowedHosts")]


async def _plotly(request: Request) -> FileResponse:
    package = find_spec("plotly")
    folder = Path(package.origin if package and package.origin else "").parent
    return FileResponse(folder / "package_data" / "plotly.min.js", headers={"Cache-Control": "max-age=86400"})


class _OwnSiteOnly:
    """Another site can point its own name at 127.0.0.1, or open a socket to it. Streamlit checks less than this."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not _listens_on_loopback() or _is_own(Headers(scope=scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    sites = [f"//{headers.get('host', '')}", *headers.getlist("origin")]
    try:
        names = [urlsplit(site).hostname or "" for site in sites]
    except ValueError:
        return False
    return all(is_loopback(name) or any(fnmatch(name, host) for host in _allowed_hosts()) for name in names)


# The page asks for it beside its own address, which has `server.baseUrlPath` in front.
ROUTES = [Route("/{base:path}vendor/plotly.js", _plotly)]
MIDDLEWARE = [Middleware(_OwnSiteOnly)]
