"""Any error as one line that names the cause and the cure, and holds no value from the source."""

import re

import psycopg

from transformd.errors import Invalid, TransformdError
from transformd.progress.record import Issue
from transformd.store.locks import Blocked
from transformd.store.pool import is_crowded

_FAILURES_UNTIL_RED = 3
_CURES = {
    "08": "check that the server is up and the URL is right",
    "0A": 'if the source is distributed or foreign, use "capture: poll"',
    "22": "mend the source's rows, or guard the script or SQL that reads them",
    "23": "drop the constraint or index on the destination that refuses the rows",
    "25006": 'transformd must write here; give a primary as the database or as "dest.url", '
    "and a role without default_transaction_read_only",
    "28": "check the role and password, which may come from ${NAME} in the URL or from ~/.pgpass",
    "2BP01": "drop or change what depends on the destination's old columns",
    "42501": 'grant it; "transformd plan" lists what is missing',
    "53100": "free some disk space on the server",
    "53300": "raise the role's CONNECTION LIMIT or the server's max_connections, or use a pooler",
    "53400": "have a superuser raise the limit for this role, or index the time field",
    "53": "give the server more room, or lower settings.workers",
    "57014": "index the time field, end what locks the table, or raise settings.statement_timeout",
    "57": "it will be tried again once the server is back",
}


def issue_for(error: BaseException, in_a_row: int) -> Issue:
    """Red once it is clear that trying again will not do."""
    is_lasting = isinstance(error, Invalid) or in_a_row >= _FAILURES_UNTIL_RED
    is_red = is_lasting and not isinstance(error, Blocked)
    return Issue("red" if is_red else "yellow", explain(error))


def is_of_writing(error: BaseException) -> bool:
    """Whether the destination refused what was written to it."""
    state = getattr(error, "sqlstate", None) or ""
    return state.startswith(("23", "25006", "2BP01", "53100"))


def explain(error: BaseException) -> str:
    if isinstance(error, TransformdError):
        return str(error)
    if not isinstance(error, psycopg.Error):
        return f"unexpected {type(error).__name__}; please report this, with the log"
    state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
    cause = error.diag.message_primary or (str(error).splitlines() or [""])[0]
    if state.startswith(("22", "P0", "38", "39", "HV")):
        cause = re.sub(r'(: .*| ?".*")', " (value hidden)", cause, flags=re.DOTALL)
    if state == "08":  # a refusal to connect comes with no SQLSTATE
        state = "28" if "password" in cause else "53300" if is_crowded(error) else state
    # A hint that a user's own function raises may hold a value.
    hint = error.diag.message_hint if state.startswith(("42", "54", "55")) else None
    cure = _CURES.get(state) or _CURES.get(state[:2]) or hint
    return "; ".join(filter(None, [cause, *getattr(error, "__notes__", ()), cure]))
