"""The command line. Each module here is the command of its name, and defines `command`.

All of them are imported at start. To keep `--help` quick, they import the rest of transformd and
its libraries inside `command`.
"""

import atexit
import gc
import os
import pkgutil
import re
import sys
from importlib import import_module
from io import TextIOWrapper
from itertools import pairwise
from typing import Annotated, NoReturn

import typer

from transformd.cli.shared import terminal
from transformd.cli.shared.arguments import DatabaseUrl
from transformd.errors import Invalid, TransformdError

# The order of a first day's work. Other commands follow by name.
_FIRST = ("demo", "init", "plan", "preview", "run", "status", "runs", "verify")


def main() -> NoReturn:
    # Searching the libraries for garbage, as they load and at the exit, is a third of a command.
    gc.set_threshold(400_000)
    atexit.register(gc.freeze)
    # While one thread builds sketches, another would wait 5 ms to send each of its statements.
    sys.setswitchinterval(0.0005)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack a value's letters
    try:
        try:
            _refuse_stray_url(sys.argv)
            _application()(prog_name="transformd")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if os.environ.get("TRANSFORMD_TRACEBACK"):
            raise
        terminal.complain(_explain(error))
        sys.exit(2 if isinstance(error, Invalid) else 1)
    sys.exit(0)


def _refuse_stray_url(arguments: list[str]) -> None:
    """Any other complaint would quote it, with its password."""
    for option, argument in pairwise(arguments):
        if re.match(r"postgres\S*://", argument) and option not in ("--database", "-d"):
            raise Invalid('a database URL stands alone here; write "--database" before it')


def _explain(error: Exception) -> str:
    if isinstance(error, TransformdError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    from transformd.store.failures import explain

    return explain(error)


def _application() -> typer.Typer:
    application = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]
    for name in sorted(names, key=lambda name: (*_FIRST, name).index(name)):
        application.command(name)(import_module(f"{__name__}.{name}").command)
    return application


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from transformd import __version__

        terminal.say(f"transformd {__version__}")
        raise typer.Exit


def _root(
    database: DatabaseUrl = "",
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Exact, incremental rollups for ordinary PostgreSQL.

    Start with "transformd init TABLE > rollup.yaml", then "transformd run rollup.yaml".
    """
