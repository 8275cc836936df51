"""The names by which browsers reach the app through a proxy."""

import os
import re

from ..errors import InputError

# How the command tells the server that it starts.
VARIABLE = "PATHLENS_PUBLIC_HOSTS"
HOST = re.compile(r"([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f]*:[0-9a-f:]+\])(:(?P<port>[0-9]{1,5}))?")
LAST_PORT = 65_535


def as_public_host(given: str) -> str:
    """As a browser writes it in `Origin`: in lower case, and without the port 80 or 443."""
    host = given.lower()
    match = HOST.fullmatch(host)
    if not match or int(match["port"] or 0) > LAST_PORT:
        remedy = (
            "Write it as in the browser's address, without https:// and without a path: "
            "lens.example.org, or lens.example.org:8443."
        )
        raise InputError("--public-host", f"'{given}' is no host's name.", remedy)
    return host.removesuffix(":80").removesuffix(":443")


def public_hosts() -> list[str]:
    return os.environ.get(VARIABLE, "").split()


def name_of(host: str) -> str:
    """Without the port, and without the brackets of an IPv6 address."""
    return re.sub(r":\d+$", "", host).strip("[]").lower()
