"""A private PostgreSQL in a temporary folder, for the demo, the tests and the benchmarks."""

import asyncio
import fcntl
import os
import pwd
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from transformd.errors import TransformdError

OLDEST_VERSION = 15
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "usr/local/pgsql/bin",
)
# Waits for its input to close, as it does when its parent ends in any way, and then cleans up.
_KEEPER = """
trap '' INT TERM HUP
read -r _
"$1/pg_ctl" stop --silent --pgdata "$2/data" --mode immediate
rm -rf "$2"
"""


def programs() -> Path:
    """The folder of `initdb` and `postgres`: the machine's own if new enough, else conda-forge's."""
    return installed() or _from_conda_forge()


def fetch_or_exit() -> None:
    """For the Makefile, so that the tests need not wait for a download."""
    try:
        programs()
    except TransformdError as error:
        raise SystemExit(str(error)) from None


def installed() -> Path | None:
    if chosen := os.environ.get("TRANSFORMD_POSTGRES_BIN"):
        if _version(Path(chosen)) < OLDEST_VERSION:
            raise TransformdError(
                f"TRANSFORMD_POSTGRES_BIN holds no PostgreSQL {OLDEST_VERSION} or later; name the "
                "folder with initdb and postgres, or unset it"
            )
        return Path(chosen).absolute()
    on_path = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    usual = [folder for pattern in _USUAL_PLACES for folder in Path("/").glob(pattern)]
    versions = {folder: _version(folder) for folder in (*on_path, *usual)}
    usable = [folder for folder, version in versions.items() if version >= OLDEST_VERSION]
    fetched = _prefix() / "bin" if (_prefix() / "complete").exists() else None
    return max(usable, key=versions.__getitem__, default=fetched)


def _version(folder: Path) -> int:
    if not (folder / "initdb").exists() or not (folder / "postgres").exists():
        return 0
    printed = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True)
    return int(found[0]) if (found := re.search(r"\d+", printed.stdout)) else 0


def _from_conda_forge() -> Path:
    prefix = _prefix()
    try:
        import rattler
    except ImportError:
        raise TransformdError(
            f"this needs PostgreSQL {OLDEST_VERSION} or later; install it, or install transformd "
            'with its "postgres" extra, which fetches one'
        ) from None

    async def fetch() -> None:
        found = await rattler.solve(
            ["conda-forge"], ["postgresql 18.*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(found, prefix, cache_dir=_cache() / "packages", show_progress=False)

    mask = os.umask(0o022)  # under root, another user runs the programs
    try:
        _cache().mkdir(parents=True, exist_ok=True)
        with (_cache() / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / "complete").exists():
                asyncio.run(fetch())
                (prefix / "complete").touch()
    except Exception as error:
        raise TransformdError(
            f"could not fetch PostgreSQL from conda-forge ({error}); check the network, or install it"
        ) from None
    finally:
        os.umask(mask)
    return prefix / "bin"


def _prefix() -> Path:
    return _cache() / "postgresql-18"


def _cache() -> Path:
    # PostgreSQL won't run as root, and no other user can enter root's home.
    if os.geteuid() == 0:
        return Path("/var/cache/transformd")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "transformd"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class PrivatePostgres:
    """Listens on loopback only, with a random password. It never outlives its process."""

    def __init__(self, settings: Mapping[str, str] | None = None, bin: Path | None = None) -> None:
        self.bin = bin or programs()
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self.folder = Path(tempfile.mkdtemp(prefix="transformd-postgres-"))
        self.data = self.folder / "data"
        self._settings = dict(settings or {})
        self._owner: dict[str, Any] = {"cwd": "/"}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._keeper = subprocess.Popen(
            ["sh", "-c", _KEEPER, "keeper", self.bin, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            **self._owner,
        )

    def url(self, database: str = "postgres", role: str = "postgres") -> str:
        """Roles that share the superuser's password can be named too."""
        return f"postgresql://{role}:{self.password}@127.0.0.1:{self.port}/{database}"

    def __enter__(self) -> Self:
        try:
            if not self.data.exists():
                self._initialize()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._keeper.communicate()

    def start(self) -> None:
        own = {
            "port": str(self.port),
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
        }
        lines = (f"{name} = '{value}'\n" for name, value in (self._settings | own).items())
        with (self.data / "postgresql.conf").open("a") as config:
            config.writelines(lines)
        self.run("pg_ctl", "start", "--pgdata", self.data, "--log", self.folder / "log")

    def stop(self, mode: str = "fast") -> None:
        """`immediate` is a crash: the next start recovers from the write-ahead log."""
        self.run("pg_ctl", "stop", "--pgdata", self.data, "--mode", mode)

    def run(self, program: str, *arguments: str | Path) -> str:
        """Run one of the server's programs as its owner."""
        own = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        done = subprocess.run(
            [self.bin / program, *arguments],
            capture_output=True,
            text=True,
            env=own | {"LC_ALL": "C"},
            start_new_session=True,
            **self._owner,
        )
        if done.returncode:
            log = self.folder / "log"
            detail = log.read_text()[-1000:] if log.exists() else ""
            raise TransformdError(f"{program} failed: {done.stderr.strip()} {detail}")
        return str(done.stdout)

    def _initialize(self) -> None:
        password_file = self.folder / "password"
        password_file.write_text(self.password)
        password_file.chmod(0o644)  # the folder is private
        options = ["--username=postgres", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        self.run("initdb", *options, "--no-sync", "--pwfile", password_file, self.data)
