"""Database URLs: variables in them, and keeping their passwords out of sight."""

import os
import re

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


def expand(url: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise Invalid(f"the environment variable {found[1]} is not set; set it and try again")
        return os.environ[found[1]]

    return re.sub(r"\$\{(\w+)\}", variable, url)


def without_password(url: str) -> str:
    """Safe to store and show. A password that is just `${NAME}` stays, as it tells nothing."""
    secret = r"(?!\$\{\w+\}(?:[@&\s]|$))"
    url = re.sub(rf"^(\s*[\w+]+://[^:/]*):{secret}.*@", r"\1@", url)
    if "://" in url:
        url = re.sub(rf"(?<=[?&])(ssl)?password={secret}[^&]*&?", "", url)
        return url.rstrip("?&")
    return re.sub(rf"(ssl)?password\s*=\s*{secret}('(\\.|[^'])*'|\S*)\s*", "", url).strip()


def with_defaults(url: str) -> str:
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        given = None  # libpq's message would quote the password
    if given is None or "@" in str(given.get("host", "")).lstrip("@") + str(given.get("port", "")):
        raise Invalid(
            "the database URL is malformed; write postgresql://user:password@host:5432/database, "
            "with any @, / or % in the password percent-encoded"
        )
    return make_conninfo("", **{**_CONNECT_DEFAULTS, **given})
