from typing import TYPE_CHECKING, Annotated

import typer

from transformd.cli.shared.terminal import say

if TYPE_CHECKING:
    from transformd.demo.postgres import PrivatePostgres


def command(
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where to serve the page. Default: 127.0.0.1:9280."),
    ] = None,
) -> None:
    """Try it out: a private PostgreSQL, a live stream of reviews, the daemon and its page."""
    import secrets
    import threading
    from importlib.resources import as_file, files

    from transformd.daemon.signals import Signals, require_unix

    require_unix()  # before the imports that need it
    from transformd.cli.shared.serving import running
    from transformd.daemon import logs
    from transformd.demo import reviews
    from transformd.demo.postgres import PrivatePostgres

    logs.configure(as_json=False, only_trouble=True)
    say("Starting a private PostgreSQL, with half a day of reviews...")
    config, token = files("transformd.demo") / "reviews.yaml", secrets.token_urlsafe(16)
    with PrivatePostgres({"fsync": "off"}) as postgres, as_file(config) as path:
        url = postgres.url()
        reviews.create(url)
        signals = Signals(reloads=False)  # SIGHUP means here that the terminal has closed
        with running([path], url, listen, token) as (daemon, page):
            say()
            say(f"  Status page   {page}#token={token}", "green")
            say(f"  Config        {path}")
            say(f"  To look in    {_client_settings(postgres)}")
            say("                then try: transformd status, or psql -c 'TABLE reviews_hourly'")
            say()
            say("Watch the dip in the page's chart fill in. Ctrl-C stops, and removes everything.")
            stopping = daemon.databases.stopping
            stream = threading.Thread(target=reviews.stream, args=(url, stopping, say), daemon=True)
            stream.start()
            daemon.obey(signals)
        stream.join(5)


def _client_settings(postgres: "PrivatePostgres") -> str:
    """A shell command that points libpq at the server. The password goes in a private file."""
    passwords = postgres.folder / "pgpass"
    passwords.touch(0o600)
    passwords.write_text(f"127.0.0.1:{postgres.port}:*:postgres:{postgres.password}\n")
    return f"export PGHOST=127.0.0.1 PGPORT={postgres.port} PGUSER=postgres PGPASSFILE={passwords}"
