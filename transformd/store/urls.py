"""Database URLs: variables in them, and keeping their passwords out of sight."""

import os
import re
from urllib.parse import quote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from transformd.errors import Invalid

_CONNECT_DEFAULTS = {
    "application_name": "transformd",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
_VARIABLE = r"\$\{(\w+)\}"
_USER = r"^\s*[\w+]+://[^:/\[]*"
# As libpq reads it, or with a stray @, / or ?. An @ in the query, after a port, is none of these.
_PASSWORD = r"(?:[^/@]*@(?:[^?]*@)?|[^?]*@|(?!(?:\d+|\$\{\w+\})[/?,]).*@)"
# libpq would take part of the user or password for a host, a port or a database.
_STRAY = re.compile(r"\s*[\w+]+://(?:[^/?]*@|[^/?]*:[^/?]*/)[^?]*@")


def expand(url: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise Invalid(f"the environment variable {found[1]} is not set; set it and try again")
        is_password = (
            re.fullmatch(f"{_USER}:", url[: found.start()]) and url[found.end() :][:1] == "@"
        )
        return quote(os.environ[found[1]], safe="%") if is_password else os.environ[found[1]]

    if not (expanded := re.sub(_VARIABLE, variable, url)).strip() and url.strip():
        raise Invalid(f"{url} is empty in the environment; set it to a database's URL")
    return expanded


def without_password(url: str) -> str:
    """Safe to store and show. A password that is just `${NAME}` stays, as it tells nothing."""
    secret = r"(?!\$\{\w+\}(?:[@&\s]|$))"
    url = re.sub(f"({_USER}):{secret}{_PASSWORD}", r"\1@", url)
    if "://" in url:
        url = re.sub(rf"(?<=[?&])(ssl)?password={secret}[^&]*&?", "", url)
        return url.rstrip("?&")
    return re.sub(rf"(ssl)?password\s*=\s*{secret}('(\\.|[^'])*'|\S*)\s*", "", url).strip()


def with_defaults(url: str) -> str:
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        given = None  # libpq's message would quote the password
    parts = given or {}
    place = str(parts.get("host", "")).lstrip("@") + str(parts.get("port", ""))
    if given is None or "@" in place or _STRAY.match(url):
        raise Invalid(
            "the database URL is malformed; write postgresql://user:password@host:5432/database, "
            "with any @, / or % in the user or password percent-encoded"
        )
    return make_conninfo("", **{**_CONNECT_DEFAULTS, **given})
