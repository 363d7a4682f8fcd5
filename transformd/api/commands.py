"""Routes that make a transform do something."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse

from transformd.api.context import (
    OPERATOR,
    TransformId,
    TransformIds,
    context_of,
    in_thread,
    matching,
    refuse_unknown,
)
from transformd.daemon.service import Conflict, Daemon
from transformd.engine.commands import operations
from transformd.engine.compiled import CompiledTransform
from transformd.engine.monitoring.status import Document, run_document
from transformd.errors import Invalid

router = APIRouter(tags=["commands"], dependencies=[OPERATOR])

Wait = Annotated[bool, Query(description="Answer once the work has committed.")]
_ACKNOWLEDGED = {"acknowledged": True}
_ELASTICSEARCHS = ("timeout", "pretty")  # its clients may send these, which change nothing here


@router.post("/_transform/{id}/_schedule_now")
async def schedule_now(
    request: Request,
    transform_id: TransformId,
    wait: Wait = False,
    sweep: Annotated[bool, Query(description="Also re-check every bucket, and wait.")] = False,
) -> JSONResponse:
    """A checkpoint now. With `wait`, also any pending build, and the chain above and below."""
    refuse_unknown(request, "wait", "sweep", *_ELASTICSEARCHS)
    context = context_of(request)
    if not (wait or sweep):
        context.daemon.runner(transform_id).wake()
        return JSONResponse(_ACKNOWLEDGED)
    return JSONResponse(
        await in_thread(context.commands, lambda: _catch_up(context.daemon, transform_id, sweep))
    )


@router.post("/_transform/{id}/_start")
async def start(request: Request, ids: TransformIds) -> JSONResponse:
    """Resume a stopped transform, or build a batch again."""
    if "from" in request.query_params:
        raise Invalid('"from" is not taken; write "source.start" in the config')
    refuse_unknown(request, *_ELASTICSEARCHS)
    return await _set_stopped(request, ids, stopped=False)


@router.post("/_transform/{id}/_stop")
async def stop(request: Request, ids: TransformIds) -> JSONResponse:
    """Pause a transform, across restarts too. It waits for a checkpoint that is under way."""
    waits = ("wait_for_checkpoint", "wait_for_completion")
    refuse_unknown(request, "force", "allow_no_match", *waits, *_ELASTICSEARCHS)
    return await _set_stopped(request, ids, stopped=True)


@router.post("/_transform/{id}/_reset")
async def reset(
    request: Request,
    transform_id: TransformId,
    force: Annotated[bool, Query(description="Sealed buckets too.")] = False,
    wait: Wait = False,
) -> JSONResponse:
    """Build all unsealed buckets again. The transform keeps running."""
    refuse_unknown(request, "wait", "force", *_ELASTICSEARCHS)
    context = context_of(request)
    daemon, runner = context.daemon, context.daemon.runner(transform_id)

    def work() -> Document:
        with runner.transform() as transform:
            if wait and transform.with_compiled(_is_stopped):
                raise Conflict(f'"{transform_id}" is stopped; start it first, or leave out "wait"')
            operations.request_reset(transform, force=force)
        if wait:
            return _catch_up(daemon, transform_id, sweep=False)
        daemon.status_cache.read_anew()
        runner.wake()
        return _ACKNOWLEDGED

    return JSONResponse(await in_thread(context.commands, work))


def _is_stopped(compiled: CompiledTransform) -> bool:
    with compiled.glance():  # which notices a newer definition
        return compiled.definition.is_stopped


def _catch_up(daemon: Daemon, transform_id: str, sweep: bool) -> Document:
    step = daemon.catch_up(transform_id, sweep=sweep)
    if step.record is None:
        raise Conflict(f'"{transform_id}" is stopped; start it first')
    return {
        **_ACKNOWLEDGED,
        "checkpoint": step.record.progress.counters.checkpoint,
        "runs": [run_document(run) for run in step.runs],
    }


async def _set_stopped(request: Request, ids: str, *, stopped: bool) -> JSONResponse:
    context = context_of(request)
    daemon = context.daemon

    def work() -> None:
        daemon.status_cache.read_anew()
        # What can't be read now is tried all the same, for the error to tell why.
        known = [*daemon.status_cache.entries(), *daemon.status_cache.out_of_reach()]
        for name in matching(daemon, ids, dict.fromkeys(known)):
            operations.set_stopped(daemon.databases, name, stopped=stopped)
            if runner := daemon.runners.get(name):
                runner.wake()
        daemon.status_cache.read_anew()

    await in_thread(context.commands, work)
    return JSONResponse(_ACKNOWLEDGED)
