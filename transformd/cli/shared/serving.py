"""The daemon and its HTTP server, put together."""

import ctypes
import gc
import os
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from transformd.api import server
from transformd.api.access import API_TOKEN, READ_TOKEN, Access
from transformd.cli.shared.arguments import connected
from transformd.daemon import logs
from transformd.daemon.service import Daemon
from transformd.errors import TransformdError

DEFAULT_ADDRESS = "127.0.0.1:9280"
_M_ARENA_MAX = -8


@contextmanager
def running(
    paths: Sequence[Path], database: str, address: str | None, api_token: str = ""
) -> Iterator[tuple[Daemon, str]]:
    """Also gives the page's URL. `api_token` stands in for the environment's."""
    with suppress(AttributeError):  # only glibc has it
        # With a heap of its own, each thread would keep the most memory that it ever used.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    with ExitStack() as stack:
        daemon = Daemon(stack.enter_context(connected(database)), paths)
        listener = stack.enter_context(_listen(address))
        access = Access.from_environment(is_loopback=server.is_loopback(listener))
        access = replace(access, api_token=api_token or access.api_token)
        stack.enter_context(daemon)
        stack.enter_context(server.serving(daemon, listener, access))
        url = server.url_of(listener)
        logs.inform(f"the status page is at {url}", url=url)
        if not (access.is_loopback or access.api_token or access.read_token):
            logs.warn(f"off loopback, only the probes answer; set {READ_TOKEN} or {API_TOKEN}")
        gc.freeze()  # or each full collection would pause some request to scan the libraries
        gc.set_threshold(10_000, 3, 3)  # a daemon's garbage adds up, but a batch of cells is none
        yield daemon, url


def leave() -> None:
    """End now if any thread is left, as Python would wait for one that waits for a silent server."""
    if any(not t.daemon and t is not threading.main_thread() for t in threading.enumerate()):
        sys.stdout.flush()
        os._exit(0)


def _listen(address: str | None) -> socket.socket:
    """Several daemons may run at once, so the default port need not be free."""
    try:
        return server.listen(address or DEFAULT_ADDRESS)
    except TransformdError as error:
        if address:
            raise
        logs.warn(f"{error} (for now, a free port is used)")
        return server.listen("127.0.0.1:0")
