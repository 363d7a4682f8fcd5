"""What every request passes through, before and after its route."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from transformd.api import page
from transformd.api.access import Access
from transformd.api.errors import response_to

LONGEST_BODY = 1024 * 1024

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


class RequestGuard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, received = Headers(scope=scope), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_length(received)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            if scope["path"] not in page.PATHS:
                self._access.check_host(headers)
            self._access.check_site(scope["method"], headers)
            _check_length(int(headers.get("content-length", 0)))
            await self._app(scope, receive_within_limit, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            await response_to(error)(scope, receive, send_with_headers)


def _check_length(length: int) -> None:
    if length > LONGEST_BODY:
        raise HTTPException(413, "the body is over 1 MiB; send a smaller one")
