"""Routes that show configs, and what is in a source or a rollup."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse, Response
from pydantic_core import from_json

from transformd.api.chart import chart
from transformd.api.context import (
    OPERATOR,
    Page,
    TransformId,
    TransformIds,
    context_of,
    in_thread,
    matching,
    refuse_unknown,
    unknown,
)
from transformd.config.models import TransformConfig
from transformd.daemon.service import Daemon
from transformd.engine.commands.preview import preview
from transformd.errors import Invalid, at
from transformd.search import search_transform
from transformd.store.definitions import without_secrets

router = APIRouter(tags=["contents"], dependencies=[OPERATOR])

_SEARCH_SECONDS = 30
_SEARCH_BODY = {"requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}}


@router.get("/_transform")
def all_configs(request: Request, page: Page) -> JSONResponse:
    """Every transform's config, without passwords."""
    return configs(request, "_all", page)


@router.get("/_transform/{id}")
def configs(request: Request, ids: TransformIds, page: Page) -> JSONResponse:
    """The same for some transforms."""
    daemon = context_of(request).daemon
    known = _configs(daemon)
    chosen = [without_secrets(known[name]) for name in matching(daemon, ids, known)]
    return JSONResponse({"count": len(chosen), "transforms": chosen[page]})


@router.get("/_transform/{id}/_preview")
async def sample_rows(
    request: Request, transform_id: TransformId, size: Annotated[int, Query(ge=1, le=1000)] = 20
) -> Response:
    """The newest rows that the transform gives, computed from its source. Nothing is changed."""
    context = context_of(request)
    daemon = context.daemon

    def work() -> str:
        if transform_id not in (known := _configs(daemon)):
            raise unknown(daemon, transform_id, known)
        return preview(daemon.databases, known[transform_id], size).to_json()

    return Response(await in_thread(context.queries, work), media_type="application/json")


@router.get("/_transform/{id}/_chart")
async def chart_series(
    request: Request, transform_id: TransformId, column: str | None = None
) -> JSONResponse:
    """One column of the destination's newest buckets, as the status page draws it."""
    context = context_of(request)
    status_cache = context.daemon.status_cache

    def work() -> dict[str, Any]:
        database, entry = status_cache.find(transform_id)
        if entry is None:
            raise unknown(context.daemon, transform_id, status_cache.entries())
        return chart(database, entry.definition, column)

    return JSONResponse(await in_thread(context.queries, work))


@router.get("/{id}/_search", include_in_schema=False)
@router.post("/{id}/_search", openapi_extra=_SEARCH_BODY)
async def search(request: Request, transform_id: TransformId) -> JSONResponse:
    """Answer an Elasticsearch search from the rollup. SQL is not taken here."""
    refuse_unknown(request, "size", "timeout", "track_total_hits", "pretty")
    context, body = context_of(request), _parsed(await request.body() or b"{}")
    if isinstance(body, dict):  # Elasticsearch's clients may send these in the URL
        given = request.query_params
        for name in {"size", "track_total_hits"} & set(given):
            with at(name):
                body[name] = _parsed(given[name])
        body |= {"timeout": given["timeout"]} if "timeout" in given else {}
    databases = context.daemon.databases

    def work() -> JSONResponse:
        return JSONResponse(
            search_transform(databases, transform_id, body, trusted=False, timeout=_SEARCH_SECONDS)
        )

    return await in_thread(context.queries, work)


def _parsed(text: bytes | str) -> object:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Invalid(f"this is not JSON that can be read ({error}); mend the request") from None


def _configs(daemon: Daemon) -> dict[str, TransformConfig]:
    """Those that run, or else those that the files would have run."""
    daemon.status_cache.read(0.25)
    files = (runner.assignment.file for runner in daemon.runners.values() if not runner.is_retired)
    found = {file.config.id: file.config for file in files if file}
    found |= {
        name: entry.definition.config for name, entry in daemon.status_cache.entries().items()
    }
    return dict(sorted(found.items()))
