"""What the server answers besides Streamlit's own requests, and what it refuses."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.staticfiles import NotModifiedResponse, StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.views.libraries import LIBRARIES, library_file
from core.workspace.presenting import is_presenting
from core.workspace.public_hosts import name_of, public_hosts

from . import side_requests

ASSETS = Path(__file__).parents[3] / "assets"
THIS_COMPUTER = ("127.0.0.1", "localhost")
# Chromium then compiles a script in the background, so the page stands still half as long.
COMPILE_AHEAD = b"//# allFunctionsCalledOnLoad\n"
OTHER_SITE = "Other sites may not use PathLens. Behind a proxy, start it with --public-host."


@cache
def read_assets(*files: str) -> str:
    return "".join((ASSETS / file).read_text(encoding="utf-8") for file in files)


def _route(address: str, answer: Callable[[Request], Response]) -> Route:
    # Streamlit puts only its own routes under the base path.
    base = st.get_option("server.baseUrlPath").strip("/")
    return Route(f"/{base}/{address}" if base else f"/{address}", answer)


def _script(path: Path, request: Request) -> Response:
    """A browser asks whether its copy is current, and if so keeps what it has compiled of it."""
    content, version = _library(path)
    headers = {"Cache-Control": "no-cache", "ETag": version}
    if request.url.hostname in THIS_COMPUTER:  # compressing would take longer than sending
        headers["Content-Encoding"] = "identity"
    whole = Response(content, 200, headers, "text/javascript")
    is_current = StaticFiles().is_not_modified(whole.headers, request.headers)
    return NotModifiedResponse(whole.headers) if is_current else whole


@cache
def _library(path: Path) -> tuple[bytes, str]:
    content = COMPILE_AHEAD + path.read_bytes()
    return content, f'"{zlib.crc32(content):08x}"'


def _only_looking(app: ASGIApp) -> ASGIApp:
    """Streamlit takes an upload from any session, whether or not its page has a box for one."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = is_presenting() and scope.get("method", "GET") not in ("GET", "HEAD")
        refusal = PlainTextResponse("This is turned off while PathLens is presenting.", 403)
        await (refusal if is_refused else app)(scope, receive, send)

    return guarded


def same_origin_only(app: ASGIApp) -> ASGIApp:
    """Streamlit would judge another origin by asking a web service for its own outside address."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own_page(Headers(scope=scope)):
            await app(scope, receive, send)
        elif _is_public_page(Headers(scope=scope)):
            # A proxy may change Host or drop its port, and Streamlit must see one origin.
            headers = MutableHeaders(scope=scope)
            headers["host"] = _host_of_page(headers)
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(OTHER_SITE, 403)(scope, receive, send)

    return guarded


def _is_own_page(headers: Headers) -> bool:
    return "origin" not in headers or _host_of_page(headers) == headers.get("host")


def _is_public_page(headers: Headers) -> bool:
    allowed = st.get_option("server.allowedHosts")
    is_for_this_server = "*" in allowed or name_of(headers.get("host", "")) in allowed
    return is_for_this_server and _host_of_page(headers) in public_hosts()


def _host_of_page(headers: Headers) -> str:
    return headers["origin"].partition("://")[2]


VENDOR_ROUTES = [
    _route(f"vendor/{name}", partial(_script, library_file(name))) for name in LIBRARIES
]
ROUTES = [
    *VENDOR_ROUTES,
    _route("pointed", side_requests.pointed_at),
    _route("matches", side_requests.matches),
    _route("stock", side_requests.stock),
]
MIDDLEWARE = [Middleware(same_origin_only), Middleware(_only_looking)]
