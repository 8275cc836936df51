"""Starting the app."""

import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..workspace.leftovers import clear_leftovers
from ..workspace.presenting import SWITCH
from ..workspace.public_hosts import VARIABLE, as_public_host, name_of

RISK_FLAG = "--let-anyone-read-change-and-delete-my-data"
MOST_MAPS = 3
LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::")
# Flags outrank a user's own config.toml and variables, which could switch each of these off.
PROTECTIONS = {
    "server.enableCORS": "true",
    "server.corsAllowedOrigins": "http://127.0.0.1",  # an empty list cannot be given as a flag
    "server.enableXsrfProtection": "true",
    "server.xsrfCookieSameSite": "lax",
    "server.enableStaticServing": "false",
    "server.enableAgentApi": "false",
    "global.developmentMode": "false",
    "browser.gatherUsageStats": "false",
    "client.disableDataExport": "true",
    "client.showErrorLinks": "false",
    "client.toolbarMode": "viewer",
}


def serve(
    present: bool,
    host: str | None,
    port: int | None,
    is_open: bool,
    public_hosts: Sequence[str] = (),
) -> None:
    public_hosts = [as_public_host(given) for given in public_hosts]
    # Streamlit finds .streamlit/config.toml beside the script, wherever it is started from.
    script = str(Path(__file__).parents[2] / "app.py")
    arguments = ["run", script, *options(present, host, port, is_open, public_hosts)]
    if present:
        _prepare_maps()
    else:
        clear_leftovers()
    os.environ.update({SWITCH: "1" if present else "", VARIABLE: " ".join(public_hosts)})
    from streamlit.web.cli import main

    _look_for_no_components()
    # In this process, since another would have to import all that this one has once more.
    main(arguments, prog_name="streamlit")


def _look_for_no_components() -> None:
    """Streamlit would read every installed package's description. The app brings its own."""
    from streamlit.components.v2 import manifest_scanner

    manifest_scanner.scan_component_manifests = lambda max_workers=None: []


def _prepare_maps() -> None:
    """Nothing can be computed while presenting, and a run from the command line has no map yet."""
    from ..jobs.projections import prepare_map
    from ..runs.run import list_runs

    mapped = (run for run in list_runs()[0] if "embeddings" in run.model.screens)
    for run in [run for run in mapped if run.state == "finished"][:MOST_MAPS]:
        with suppress(InputError):
            prepare_map(run.array("embeddings"))


def options(
    present: bool,
    host: str | None,
    port: int | None,
    is_open: bool,
    public_hosts: Sequence[str] = (),
) -> list[str]:
    host = host or LOOPBACK[0]
    if (host not in LOOPBACK or public_hosts) and not (present or is_open):
        flag = "--public-host" if public_hosts else "--host"
        what = "PathLens has no passwords: whoever reaches it can upload, train, export and delete."
        raise InputError(flag, what, f"Add --present to show finished runs only, or {RISK_FLAG}.")
    is_everywhere = host in EVERY_INTERFACE
    allowed = ["*"] if is_everywhere else [host, *LOOPBACK]
    if host not in LOOPBACK:
        allowed.append(socket.gethostname())
    allowed += [name_of(public) for public in public_hosts]
    # Without a name for the browser, Streamlit would ask a web service for its outside address.
    found = [
        f"--server.address={host}",
        f"--browser.serverAddress={socket.gethostname() if is_everywhere else host}",
        *(f"--server.allowedHosts={name}" for name in dict.fromkeys(allowed)),
        *(f"--{key}={value}" for key, value in PROTECTIONS.items()),
    ]
    if port:
        found.append(f"--server.port={port}")
    if present:
        found.append("--theme.baseFontSize=19")
    return found
