"""Every failure as `{error: {type, reason}, status}`."""

from collections.abc import Mapping
from http import HTTPStatus

import psycopg
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from transformd.daemon import logs
from transformd.daemon.service import Conflict
from transformd.errors import Invalid, NotFound, TransformdError
from transformd.store.failures import explain

_TYPES = {
    400: "illegal_argument_exception",
    401: "security_exception",
    403: "security_exception",
    404: "resource_not_found_exception",
    405: "method_not_allowed_exception",
    409: "status_exception",
    413: "content_too_long_exception",
    503: "unavailable_exception",
    504: "timeout_exception",
}
_CURE = "GET /openapi.json lists the routes"
_ROUTING = {
    404: f"there is no such route; {_CURE}",
    405: f"this route takes another method; {_CURE}",
}


class Cause(BaseModel):
    type: str
    reason: str


class Failure(BaseModel):
    error: Cause
    status: int


def refusal(status: int, reason: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # A reason may quote a request's text, which need not be valid Unicode.
    reason = reason.encode(errors="backslashreplace").decode()
    cause = Cause(type=_TYPES.get(status, "exception"), reason=reason)
    return JSONResponse(Failure(error=cause, status=status).model_dump(), status, headers)


def response_to(error: Exception) -> JSONResponse:
    match error:
        case HTTPException(status_code=status, detail=reason):
            is_bare = reason == HTTPStatus(status).phrase
            return refusal(
                status, _ROUTING.get(status, reason) if is_bare else reason, error.headers
            )
        case RequestValidationError():
            fault = error.errors()[0]
            return refusal(400, f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Input ')}")
        case NotFound():
            status = 404
        case Conflict():
            status = 409
        case Invalid():
            status = 400
        case psycopg.errors.QueryCanceled():
            status = 504
        case TransformdError() | psycopg.OperationalError():
            status = 503
        case _:
            status = 500
            if not isinstance(error, psycopg.Error):
                logs.failed(error)
    return refusal(status, explain(error))
