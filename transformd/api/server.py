"""The application, served from a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from transformd import __version__
from transformd.api import commands, contents, page, watching
from transformd.api.access import Access
from transformd.api.context import READER, Context
from transformd.api.errors import Failure, response_to
from transformd.api.guard import RequestGuard
from transformd.daemon.service import Daemon
from transformd.errors import Invalid, TransformdError

_STOP_SECONDS = 1


def listen(address: str) -> socket.socket:
    """`HOST:PORT`, or just a port on loopback. Port 0 is any free one."""
    host, _, port = address.rpartition(":")
    if not (port.isascii() and port.isdecimal() and len(port) <= 5 and int(port) < 2**16):
        raise Invalid(f'--listen: "{address}" is not HOST:PORT; write one such as 127.0.0.1:9280')
    host = host.strip("[]") or "127.0.0.1"
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, int(port)), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise TransformdError(
            f"can't listen on {address}: {cause}; choose another address with --listen HOST:PORT"
        ) from None
    # Connections inherit this. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def application(daemon: Daemon, access: Access) -> FastAPI:
    async def on_error(_: Request, error: Exception) -> JSONResponse:
        return response_to(error)

    failure = {"model": Failure, "description": "The cause and the cure."}
    app = FastAPI(
        title="transformd",
        summary="Exact, incremental rollups for ordinary PostgreSQL",
        version=__version__,
        openapi_url=None,  # it is served below, behind the token, and with no pages
        redirect_slashes=False,
        responses={"4XX": failure, "5XX": failure},
        exception_handlers={HTTPException: on_error, RequestValidationError: on_error},
    )
    app.state.context = Context(daemon, access)
    app.add_middleware(RequestGuard, access=access)
    for router in (commands.router, watching.probes, watching.router, contents.router, page.router):
        app.include_router(router)
    app.get("/openapi.json", include_in_schema=False, dependencies=[READER])(
        lambda: JSONResponse(app.openapi())
    )
    return app


@contextmanager
def serving(daemon: Daemon, listener: socket.socket, access: Access) -> Iterator[None]:
    config = uvicorn.Config(
        application(daemon, access),
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        daemon.databases.stopping.set()  # so that requests which wait for work end too
        server.should_exit = True
        thread.join(_STOP_SECONDS + 0.5)
