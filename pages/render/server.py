"""What the web server does beside Streamlit: it serves the charts' library and files, and turns away strangers."""

import hashlib
import os
import secrets
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from fnmatch import fnmatch
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from camebench_core.services.launch import is_loopback
from pages.render.downloads import chart_files

_NO_TOKEN = "This app needs its token. Open the link with ?token=… that it printed when it started."
_OTHER_SITE = "This app only answers at localhost. Behind a proxy, name its host in STREAMLIT_SERVER_ALLOWED_HOSTS."


def is_local() -> bool:
    """Whether only this machine can reach the app, so that its visitor is its owner."""
    return _listens_on_loopback() and all(map(is_loopback, _allowed_hosts()))


def _listens_on_loopback() -> bool:
    return is_loopback(st.get_option("server.address"))


def _allowed_hosts() -> Sequence[str]:
    """Beside the local names, those by which a proxy serves the app."""
    return [host.lower() for host in st.get_option("server.allowedHosts")]


@cache
def _token() -> str:
    """What a visitor must show, or nothing if anyone who reaches the app may use it."""
    given = os.environ.get("CAMEBENCH_TOKEN", "").strip()
    return "" if given == "off" else given or ("" if is_local() else secrets.token_urlsafe(24))


@asynccontextmanager
async def print_link(app: object) -> AsyncIterator[None]:
    """In place of Streamlit's message, which lacks the token and asks a web service for this machine's address."""
    address = st.get_option("server.address")
    host = socket.gethostname() if address in (None, "0.0.0.0", "::") else f"[{address}]" if ":" in address else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = f"/{st.get_option('server.baseUrlPath').strip('/')}/".replace("//", "/")
    query = f"?token={quote(_token(), safe='')}" if _token() else ""
    print(f"Open {scheme}://{host}:{st.get_option('server.port')}{path}{query}", flush=True)
    if not is_local():
        with_token = "Anyone with this token can read the data, change runs and use the server's key."
        print(with_token if _token() else "warning: the token is off, so the app has no login of its own.", flush=True)
    yield


async def _plotly(request: Request) -> FileResponse:
    package = find_spec("plotly")
    folder = Path(package.origin if package and package.origin else "").parent
    return FileResponse(folder / "package_data" / "plotly.min.js", headers={"Cache-Control": "max-age=86400"})


class _Gate:
    """Turns away other sites, and visitors without the token. A link brings it once, and a cookie from then on."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and _listens_on_loopback() and not _is_own(Headers(scope=scope)):
            return await _refuse(_OTHER_SITE, scope, receive, send)
        if scope["type"] == "lifespan" or not _token():
            return await self._app(scope, receive, send)
        request, digest = HTTPConnection(scope), _digest(_token())
        # Cookies ignore the port, so each token has its own.
        name = f"camebench-{_digest(digest)[:8]}"
        given = request.query_params.get("token")
        shown = (_digest(given or ""), request.cookies.get(name, ""))
        if not any(secrets.compare_digest(each.encode(), digest.encode()) for each in shown):
            return await _refuse(_NO_TOKEN, scope, receive, send)
        if given is None or scope["type"] == "websocket":
            return await self._app(scope, receive, send)

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                secure = "; Secure" if scope["scheme"] == "https" else ""
                cookie = f"{name}={digest}; Path=/; HttpOnly; SameSite=Lax{secure}"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        # A browser loses the token from its address, so that no copied link holds it. A proxy may have cut the path.
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        is_page = "text/html" in request.headers.get("accept", "")
        return await (RedirectResponse(f"?{rest}", 303) if is_page else self._app)(scope, receive, with_cookie)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


async def _refuse(reason: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})
    else:
        await PlainTextResponse(reason, 403)(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    """Another site can point its own name at 127.0.0.1, or open a socket to it. Streamlit checks less than this."""
    sites = [f"//{headers.get('host', '')}", *headers.getlist("origin")]
    try:
        names = [urlsplit(site).hostname or "" for site in sites]
    except ValueError:
        return False
    return all(is_loopback(name) or any(fnmatch(name, host) for host in _allowed_hosts()) for name in names)


# The page asks for it beside its own address, which has `server.baseUrlPath` in front.
ROUTES = [Route("/{base:path}vendor/plotly.js", _plotly), Route("/{base:path}chart/{token}.json", chart_files)]
MIDDLEWARE = [Middleware(_Gate)]
