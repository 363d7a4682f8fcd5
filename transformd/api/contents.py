"""Routes that show configs, and what is in a source or a rollup."""

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from transformd.api.context import OPERATOR, TransformId, context_of
from transformd.config.models import TransformConfig
from transformd.daemon.service import Daemon
from transformd.engine.status import not_found
from transformd.store.definitions import without_secrets

router = APIRouter(tags=["contents"], dependencies=[OPERATOR])


@router.get("/_transform")
def all_configs(request: Request) -> JSONResponse:
    """Every transform's config, without passwords."""
    return _listing(list(_configs(context_of(request).daemon).values()))


@router.get("/_transform/{id}")
def config(request: Request, transform_id: TransformId) -> JSONResponse:
    """The same for one transform, or for `_all`."""
    if transform_id in ("_all", "*"):
        return all_configs(request)
    return _listing([_config(context_of(request).daemon, transform_id)])


def _configs(daemon: Daemon) -> dict[str, TransformConfig]:
    """Those that run, or else those that the files would have run."""
    daemon.board.read(0.25)
    files = (runner.assignment.file for runner in daemon.runners.values() if not runner.is_retired)
    configs = {file.config.id: file.config for file in files if file}
    configs |= {name: entry.definition.config for name, entry in daemon.board.entries().items()}
    return dict(sorted(configs.items()))


def _config(daemon: Daemon, transform_id: str) -> TransformConfig:
    configs = _configs(daemon)
    if transform_id not in configs:
        raise not_found(transform_id, configs)
    return configs[transform_id]


def _listing(configs: list[TransformConfig]) -> JSONResponse:
    return JSONResponse({"count": len(configs), "transforms": list(map(without_secrets, configs))})
