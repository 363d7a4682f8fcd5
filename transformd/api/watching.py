"""Routes that tell how things are. They show no password and no value from a source."""

from itertools import groupby, islice
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from transformd.api import metrics
from transformd.api.context import (
    READER,
    Page,
    TransformId,
    TransformIds,
    context_of,
    is_one_id,
    matching,
)
from transformd.engine.monitoring.status import runs_document, stats_document
from transformd.store.runs import KEPT
from transformd.time.instants import MILLISECOND

probes = APIRouter(tags=["probes"])
router = APIRouter(tags=["watching"], dependencies=[READER])


@probes.get("/healthz")
async def liveness(request: Request) -> JSONResponse:
    """200 while the scheduler works, whatever the state of the databases."""
    if not context_of(request).daemon.is_alive:
        raise HTTPException(503, "the scheduler has stopped; restart the daemon")
    return JSONResponse({"status": "ok"})


@probes.get("/readyz")
async def readiness(request: Request) -> JSONResponse:
    """200 once every file has been tried, and while the daemon's database answers."""
    daemon = context_of(request).daemon
    if daemon.status_cache.trouble:
        raise HTTPException(
            503, "the database is out of reach or read-only; /_transform/_stats says why"
        )
    if daemon.is_starting or not daemon.status_cache.has_read or daemon.databases.stopping.is_set():
        raise HTTPException(503, "the daemon is starting or stopping; try again shortly")
    return JSONResponse({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus_metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    return Response(metrics.render(context_of(request).daemon), media_type=CONTENT_TYPE_LATEST)


@router.get("/_transform/_stats")
def all_stats(request: Request, page: Page) -> JSONResponse:
    """State, health, lag and totals of every transform, as `transformd status --json` prints."""
    return stats(request, "_all", page)


@router.get("/_transform/{id}/_stats")
def stats(request: Request, ids: TransformIds, page: Page) -> JSONResponse:
    """The same for some transforms."""
    daemon = context_of(request).daemon
    known = {one.id: one for one in daemon.status_cache.statuses(ids if is_one_id(ids) else None)}
    chosen = [known[name] for name in matching(daemon, ids, known)]
    return JSONResponse(stats_document(chosen[page]) | {"count": len(chosen)})


@router.get("/_transform/{id}/_runs")
def runs(
    request: Request,
    transform_id: TransformId,
    size: Annotated[int, Query(ge=1, le=KEPT)] = 100,
    fold: Annotated[bool, Query(description="Give repeats of one failure as one run.")] = False,
) -> JSONResponse:
    """Each run's statistics, newest first."""
    status_cache = context_of(request).daemon.status_cache
    found = status_cache.runs(transform_id, size)
    if not (fold and any(run.error for run in found)):
        return JSONResponse(runs_document(transform_id, found))
    by_error = groupby(status_cache.runs(transform_id, KEPT), lambda run: run.error or id(run))
    streaks = [list(streak) for _, streak in islice(by_error, size)]
    document = runs_document(transform_id, [streak[0] for streak in streaks])
    for run, streak in zip(document["runs"], streaks, strict=True):
        if run["error"]:
            run |= {"repeats": len(streak), "since_millis": streak[-1].started_at // MILLISECOND}
    return JSONResponse(document)
