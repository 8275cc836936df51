import asyncio
import socket

import pytest
from starlette.requests import Request
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pages.widgets.shared.routes import VENDOR_ROUTES, same_origin_only
from tests.browser.driving import serving_app


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize(
    ("origin", "is_let_in"),
    [(None, True), ("http://here:1", True), ("http://here:2", False), ("null", False)],
)
def test_another_origin_never_reaches_streamlit(kind, origin, is_let_in):
    reached = []
    sent = []

    async def streamlit(scope, receive, send):
        reached.append(scope)

    async def send(message):
        sent.append(message)

    headers = [(b"host", b"here:1"), *([(b"origin", origin.encode())] if origin else [])]
    asyncio.run(same_origin_only(streamlit)({"type": kind, "headers": headers}, None, send))
    assert (bool(reached), bool(sent)) == (is_let_in, not is_let_in)


def test_a_library_is_sent_again_only_if_it_has_changed():
    def answer(tag):
        headers = [(b"host", b"127.0.0.1:1"), (b"if-none-match", tag.encode())]
        return VENDOR_ROUTES[0].endpoint(Request({"type": "http", "path": "/", "headers": headers}))

    first = answer('"of an earlier version"')
    assert (first.status_code, first.headers["cache-control"]) == (200, "no-cache")
    assert answer(first.headers["etag"]).status_code == 304


def test_a_users_own_configuration_opens_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_ENABLE_CORS", "false")
    monkeypatch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", "*")
    with serving_app(tmp_path / "server.log") as address:
        stream = address.replace("http", "ws") + "/_stcore/stream"
        with connect(stream, origin=address, proxy=None):
            pass
        with pytest.raises(InvalidStatus, match="403"):
            connect(stream, origin="http://127.0.0.1:1", proxy=None)
        own = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
        with own, pytest.raises(InvalidStatus, match="403"):
            connect("ws://rebound.invalid/_stcore/stream", sock=own)
    assert "enableCORS" not in (tmp_path / "server.log").read_text()
