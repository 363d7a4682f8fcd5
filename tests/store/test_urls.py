"""Database URLs as people write them. No test here connects."""

import pytest
from psycopg.conninfo import conninfo_to_dict

from transformd.errors import Invalid
from transformd.store.urls import expand, with_defaults, without_password


@pytest.mark.parametrize(
    "password", ["SECRET", "SE/CRET", "12/SECRET", "SE@CR/ET", "S/E?CRET", "SE?CRET"]
)
@pytest.mark.parametrize("rest", ["db:5432/shop", "db/shop?sslmode=require", "[::1]:5432/shop"])
def test_any_password_is_left_out(password, rest):
    assert without_password(f"postgresql://me:{password}@{rest}") == f"postgresql://me@{rest}"


@pytest.mark.parametrize(
    "place", ["db:5432", "me@db:5432", "[::1]:5432", "${HOST}:${PORT}", "me:${PW}@db"]
)
def test_an_at_sign_in_the_query_is_no_password(place):
    url = f"postgresql://{place}/shop?user=me@example.com"
    assert without_password(url) == url


def test_an_at_sign_in_the_query_outlasts_the_password():
    url = "postgresql://me:SECRET@db/shop?application_name=a@b"
    assert without_password(url) == "postgresql://me@db/shop?application_name=a@b"
    assert conninfo_to_dict(with_defaults(url))["application_name"] == "a@b"


@pytest.mark.parametrize(
    "who",
    [
        "me:SE/CRET",
        "me:12/SECRET",
        "me:SE@CRET",
        "me:SE%CRET",
        "me:S/E?CRET",
        "me@x:SECRET",
        "me:S?E@CRET",
    ],
)
def test_a_password_that_libpq_would_misread_is_refused_unquoted(who):
    with pytest.raises(Invalid, match="percent-encoded") as refused:
        with_defaults(f"postgresql://{who}@db/shop")
    assert "CRET" not in str(refused.value)


@pytest.mark.parametrize(("given", "meant"), [("a/b@c+d=?", "a/b@c+d=?"), ("a%2Fb", "a/b")])
def test_a_password_from_the_environment_needs_no_encoding(monkeypatch, given, meant):
    monkeypatch.setenv("PW", given)
    parts = conninfo_to_dict(with_defaults(expand("postgresql://me:${PW}@db/shop")))
    assert (parts["password"], parts["host"], parts["dbname"]) == (meant, "db", "shop")


def test_an_empty_variable_is_not_the_default_database(monkeypatch):
    monkeypatch.setenv("REPORTS_URL", "")
    with pytest.raises(Invalid, match=r"REPORTS_URL} is empty"):
        expand("${REPORTS_URL}")


@pytest.mark.parametrize(
    "text",
    ["postgresql://me:SECRET@db/shop", "host=db password=SECRET", "password = 'a SECRET' host=db"],
)
def test_a_password_under_the_wrong_key_is_not_quoted(text):
    message = str(Invalid(f'there is no table "{text}"'))
    assert "SECRET" not in message
    assert message.endswith('"')
