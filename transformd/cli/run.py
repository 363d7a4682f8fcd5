from typing import Annotated, Literal

import typer

from transformd.cli.shared.arguments import ConfigPaths, DatabaseUrl
from transformd.errors import Invalid


def command(
    paths: ConfigPaths,
    database: DatabaseUrl = "",
    once: Annotated[
        bool, typer.Option("--once", help="Finish all work that is due, and exit.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Reload when the files change.")] = False,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT",
            envvar="TRANSFORMD_LISTEN",
            help="Where to serve the API and the status page. Default: 127.0.0.1:9280.",
        ),
    ] = None,
    log_format: Annotated[
        Literal["text", "json"],
        typer.Option(envvar="TRANSFORMD_LOG_FORMAT", help="For the daemon's log."),
    ] = "text",
) -> None:
    """Keep rollups up to date. SIGHUP reloads the files, and SIGTERM stops."""
    if once and watch:
        raise Invalid("--once ends before any file could change; leave out --watch or --once")
    if once:
        from transformd.cli.shared.once import run_once

        raise typer.Exit(run_once(paths, database))
    from transformd.daemon.signals import Signals

    signals = Signals()  # before the slow imports
    from transformd.cli.shared.serving import leave, running
    from transformd.daemon import logs

    logs.configure(as_json=log_format == "json")
    with running(paths, database, listen) as (daemon, _):
        daemon.obey(signals, watch=watch)
    leave()
