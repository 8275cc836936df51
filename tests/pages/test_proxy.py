"""Behind a proxy, and under a base path. Requests carry the headers that a proxy would send."""

import asyncio
import socket
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import core
from core.cli import serving
from core.workspace.public_hosts import VARIABLE, as_public_host
from pages.widgets.shared import routes
from tests.browser.driving import browsing, chart, go, serving_app
from tests.helpers import finished_run, sequence_recipe


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize(
    ("origin", "host", "is_let_in"),
    [
        ("https://lens.test:8443", "lens.test:8443", True),
        ("https://lens.test:8443", "lens.test", True),
        ("https://lens.test:8443", "127.0.0.1:8501", True),
        ("https://lens.test:8443", "other.test", False),
        ("https://lens.test:8444", "lens.test", False),
        ("https://other.test", "127.0.0.1:8501", False),
        ("https://lens.test.other.test:8443", "lens.test:8443", False),
        ("null", "lens.test:8443", False),
    ],
)
def test_streamlit_never_has_two_origins_to_judge(monkeypatch, kind, origin, host, is_let_in):
    """It would look up the computer's outside address to do so."""
    monkeypatch.setenv(VARIABLE, "lens.test:8443")
    monkeypatch.setattr(
        routes.st, "get_option", {"server.allowedHosts": ["127.0.0.1", "lens.test"]}.get
    )
    hosts_seen = []

    async def streamlit(scope, receive, send):
        hosts_seen.append(dict(scope["headers"])[b"host"].decode())

    async def send(message):
        pass

    scope = {"type": kind, "headers": [(b"host", host.encode()), (b"origin", origin.encode())]}
    asyncio.run(routes.same_origin_only(streamlit)(scope, None, send))
    assert hosts_seen == ([urlsplit(origin).netloc] if is_let_in else [])


@pytest.mark.parametrize(
    "given", ["", "*", "*.lens.test", "https://lens.test", "lens.test/app", "a b", "a:99999"]
)
def test_a_public_host_is_one_name(given):
    with pytest.raises(core.InputError, match="no host's name"):
        as_public_host(given)


def test_a_public_host_is_written_as_browsers_do():
    given = ["Lens.Test:443", "lens.test:8080", "[::1]:80"]
    assert [as_public_host(one) for one in given] == ["lens.test", "lens.test:8080", "[::1]"]


def test_a_public_host_takes_the_same_consent_as_listening_widely():
    with pytest.raises(core.InputError, match=serving.RISK_FLAG):
        serving.options(False, None, None, False, ["lens.test"])
    flags = serving.options(True, None, None, False, ["lens.test:8443"])
    assert {"--server.address=127.0.0.1", "--server.allowedHosts=lens.test"} <= set(flags)


def open_stream(address, host, origin):
    own = socket.create_connection(("127.0.0.1", urlsplit(address).port))
    with own, connect(f"ws://{host}/tools/lens/_stcore/stream", sock=own, origin=origin):
        pass


def test_the_app_works_by_its_public_name_and_under_a_base_path(tmp_path, monkeypatch):
    run = finished_run(sequence_recipe(tmp_path, None, "epochs=1"))
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "/tools/lens/")
    flags = ["--public-host", "Lens.test", serving.RISK_FLAG]
    with serving_app(tmp_path / "server.log", *flags) as address, browsing() as page:
        for host in ("lens.test", urlsplit(address).netloc):
            open_stream(address, host, "https://lens.test")
            with pytest.raises(InvalidStatus, match="403"):
                open_stream(address, host, "https://other.test")
        with pytest.raises(InvalidStatus, match="403"):
            open_stream(address, "other.test", "https://other.test")
        page.goto(f"{address}/tools/lens?run={run.id}")
        go(page, "Why", "As the next item")
        assert chart(page, "reasons").is_visible()
