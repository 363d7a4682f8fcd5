"""The status page: one document with its style and scripts inside, and no data."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from transformd.api.context import context_of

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


@cache
def _assembled() -> tuple[str, dict[str, str]]:
    style, script = _read("page.css"), _read("drawing.js") + _read("page.js")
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
