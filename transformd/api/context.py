"""What routes need of the application, and who may call them."""

import asyncio
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Query
from fastapi.security import HTTPBearer
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection

from transformd.api.access import API_TOKEN, READ_TOKEN, Access
from transformd.daemon.service import Conflict, Daemon
from transformd.errors import Invalid, NotFound, not_found, suggest

Result = TypeVar("Result")
TransformId = Annotated[str, Path(alias="id", description="The transform's id.")]
TransformIds = Annotated[
    str, Path(alias="id", description="Ids and patterns with `*`, parted by commas; or `_all`.")
]


@dataclass(frozen=True)
class Context:
    """Slow requests have threads of their own, so that they never hold up the statistics."""

    daemon: Daemon
    access: Access
    commands: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(64, "command"))
    queries: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(4, "query"))


def context_of(request: HTTPConnection) -> Context:
    context: Context = request.app.state.context
    return context


async def in_thread(pool: ThreadPoolExecutor, work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(pool, work)


def is_one_id(expression: str) -> bool:
    return expression != "_all" and not {"*", ","} & set(expression)


def matching(daemon: Daemon, expression: str, known: Collection[str]) -> list[str]:
    """In the order of `known`. As in Elasticsearch, a pattern may match nothing, but an id not."""
    patterns = ["*" if part == "_all" else part for part in expression.split(",")]
    for name in patterns:
        if "*" not in name and name not in known:
            raise unknown(daemon, name, known)
    return [name for name in known if any(fnmatchcase(name, pattern) for pattern in patterns)]


def unknown(daemon: Daemon, name: str, known: Collection[str]) -> Conflict | NotFound:
    """The stats list a transform whose file has never applied, so it must not be denied."""
    if (runner := daemon.runners.get(name)) and not runner.is_retired:
        cause = runner.failure.message if runner.failure else "try again shortly"
        return Conflict(f'"{name}" has not been set up yet: {cause}')
    return not_found(name, known)


async def _page(
    start: Annotated[int, Query(alias="from", ge=0)] = 0,
    size: Annotated[int | None, Query(ge=0, description="Default: all.")] = None,
) -> slice:
    return slice(start, None if size is None else start + size)


Page = Annotated[slice, Depends(_page)]


def refuse_unknown(request: HTTPConnection, *known: str) -> None:
    """A misspelt `wait` must not pass for work that is done."""
    for name in request.query_params:
        if name not in known:
            raise Invalid(f'unknown parameter "{name[:80]}"{suggest(name, known)}')


class _Rule(HTTPBearer):
    """A check of the token that OpenAPI can describe."""

    def __init__(
        self, name: str, description: str, check: Callable[[Access, Headers], None]
    ) -> None:
        super().__init__(scheme_name=name, description=description)
        self._check = check

    async def __call__(self, request: HTTPConnection) -> None:
        self._check(context_of(request).access, request.headers)


READER = Depends(
    _Rule(
        "read_token", f"${READ_TOKEN} or ${API_TOKEN}. Not needed on loopback.", Access.check_reader
    )
)
OPERATOR = Depends(
    _Rule(
        "api_token", f"${API_TOKEN}. The route is off while that is unset.", Access.check_operator
    )
)
