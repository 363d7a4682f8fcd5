"""Who may ask what: tokens, and the checks that keep other sites' pages out."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

API_TOKEN = "TRANSFORMD_API_TOKEN"
READ_TOKEN = "TRANSFORMD_READ_TOKEN"

_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="transformd"'}


@dataclass(frozen=True)
class Access:
    """Each check raises if it fails. An empty token is none."""

    is_loopback: bool
    api_token: str = field(default="", repr=False)
    read_token: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls, *, is_loopback: bool) -> Self:
        return cls(is_loopback, *(os.environ.get(n, "").strip() for n in (API_TOKEN, READ_TOKEN)))

    def check_host(self, headers: Headers) -> None:
        """An attacker's DNS may point a name at this machine. A proxy's clients show a token."""
        if self.is_loopback and not self.may_read(headers):
            raise HTTPException(
                403, "this host name is not trusted; use localhost or 127.0.0.1, or send a token"
            )

    def check_site(self, method: str, headers: Headers) -> None:
        """For every request."""
        host, origin = headers.get("host", ""), headers.get("origin")
        site = headers.get("sec-fetch-site")
        follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = origin not in (None, f"http://{host}", f"https://{host}")
        if site != "same-origin" and (is_foreign or not (site in (None, "none") or follows_link)):
            raise HTTPException(403, "other sites' pages may not call this API; call it directly")

    def may_read(self, headers: Headers) -> bool:
        is_local = self.is_loopback and _names_loopback(headers.get("host", ""))
        return is_local or self.token_shown(headers) is not None

    def token_shown(self, headers: Headers) -> Literal["api", "read"] | None:
        is_api, is_read = _shows(headers, self.api_token), _shows(headers, self.read_token)
        return "api" if is_api else "read" if is_read else None

    def check_reader(self, headers: Headers) -> None:
        self.check_host(headers)
        if not self.may_read(headers):
            cure = 'send it as "Authorization: Bearer TOKEN"'
            if not (self.api_token or self.read_token):
                cure = "set one and restart the daemon"
            reason = f"off loopback, this needs ${READ_TOKEN} or ${API_TOKEN}; {cure}"
            raise HTTPException(401, reason, _CHALLENGE)

    def check_operator(self, headers: Headers) -> None:
        if not self.api_token:
            raise HTTPException(403, f"this route is off; set {API_TOKEN} and restart the daemon")
        if _shows(headers, self.api_token):
            return
        cure = f'send "Authorization: Bearer ${API_TOKEN}"'
        if _shows(headers, self.read_token):
            raise HTTPException(403, f"the read token is not enough for this route; {cure}")
        raise HTTPException(401, f"the token is missing or wrong; {cure}", _CHALLENGE)


def _shows(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    # Digests, so that the time taken does not tell the token's length either.
    theirs, ours = sha256(given.encode("latin-1").strip()), sha256(os.fsencode(token))
    return (
        compare_digest(theirs.digest(), ours.digest())
        and bool(token)
        and scheme.lower() == "bearer"
    )


def _names_loopback(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ip_address(name).is_loopback)
    return False
