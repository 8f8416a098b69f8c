"""Ports and HTTP probes on the loopback address."""

from __future__ import annotations

import http.client
import random
import socket
import ssl
import urllib.request

from . import Failure

HOST = "127.0.0.1"

# Below the range that the kernel gives to outgoing connections, one of which could otherwise take
# a port before its server binds it, or while that server restarts.
_PORTS = range(15000, 32000)
_untried = iter(random.sample(_PORTS, len(_PORTS)))


def free_port() -> int:
    """A port that nothing uses, and that this process has not handed out before."""
    for port in _untried:
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        return port
    raise Failure(f"no free port on {HOST}")


def answers(url: str, *, token: str | None = None, tls: ssl.SSLContext | None = None) -> bool:
    """Whether a GET succeeds, past any proxy."""
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        with opener.open(urllib.request.Request(url, headers=headers), timeout=5):
            return True
    except (OSError, http.client.HTTPException):
        return False
