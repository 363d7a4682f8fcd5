"""The status page: one document with its style and scripts inside, and no data."""

import os
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from transformd.api.context import context_of
from transformd.daemon.service import Daemon

PATHS = ("/", "/_page")
"""These check the host name themselves, since a browser behind a proxy comes with no token."""
_SCRIPTS = ("elements.js", "charts.js", "client.js", "rollup.js", "runs.js", "card.js", "page.js")

router = APIRouter(tags=["watching"])


@router.get("/", response_class=HTMLResponse)
async def status_page(request: Request) -> HTMLResponse:
    """A browser that is refused for want of a token still gets the page, which asks for one."""
    document, headers = _assembled()
    try:
        context_of(request).access.check_reader(request.headers)
    except HTTPException as refusal:
        if "text/html" not in request.headers.get("accept", ""):
            raise
        return HTMLResponse(document, refusal.status_code, {**headers, **(refusal.headers or {})})
    return HTMLResponse(document, headers=headers)


@router.get("/_page", include_in_schema=False)
def page_facts(request: Request) -> JSONResponse:
    """What the page must know beside the stats. One who may not read learns only which tokens to try."""
    context = context_of(request)
    access = context.access
    return JSONResponse(
        {
            "token": access.token_shown(request.headers),
            "has_api_token": bool(access.api_token),
            "has_read_token": bool(access.read_token),
            "daemon": _facts_of(context.daemon) if access.may_read(request.headers) else None,
        }
    )


def _facts_of(daemon: Daemon) -> dict[str, Any]:
    status_cache, runners = daemon.status_cache, daemon.runners
    definitions = {name: entry.definition for name, entry in status_cache.entries().items()}
    return {
        "pid_to_reload": os.getpid() if daemon.reloads_on_sighup else None,
        "trouble": status_cache.trouble and status_cache.trouble.message,
        "seconds_unread": status_cache.out_of_reach(),
        "batches": [
            n for n, d in definitions.items() if not (d.config.is_continuous or d.is_stopped)
        ],
        "with_file": [name for name, runner in runners.items() if not runner.is_retired],
    }


@cache
def _assembled() -> tuple[str, dict[str, str]]:
    style, script = _read("page.css"), "".join(map(_read, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    )
    document = Template(_read("page.html")).substitute(style=style, script=script)
    return document, {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"}


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
