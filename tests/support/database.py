"""A test's own database, and transforms in it."""

import hashlib
import hmac
from base64 import b64encode
from contextlib import ExitStack, contextmanager, suppress

import psycopg
from ruamel.yaml import YAML

from transformd.config.models import TransformConfig
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.options import validate
from transformd.store.connections import Databases

ROLE = "app"


class Db:
    """`url` connects as an ordinary role that owns the database, and `admin_url` as a superuser."""

    def __init__(self, server, name, stack):
        self.server, self.name, self._stack = server, name, stack
        self.url, self.admin_url = server.url(name, ROLE), server.url(name)
        self.databases = stack.enter_context(Databases(self.url))
        self.connection = self.connect()

    @classmethod
    @contextmanager
    def create(cls, server, name):
        with psycopg.connect(server.url(), autocommit=True) as admin:
            with suppress(psycopg.errors.DuplicateObject):
                secret = quick_secret(server.password)
                admin.execute(f"CREATE ROLE {ROLE} LOGIN PASSWORD '{secret}'")
                admin.execute(f"ALTER ROLE postgres PASSWORD '{secret}'")
            admin.execute(f"CREATE DATABASE {name} OWNER {ROLE}")
        with ExitStack() as stack:
            yield cls(server, name, stack)
        with suppress(psycopg.Error), psycopg.connect(server.url(), autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def connect(self, url=None, *, autocommit=True):
        """Another client, in UTC, closed when the test ends."""
        connection = psycopg.connect(url or self.url, autocommit=True, prepare_threshold=None)
        self._stack.callback(connection.close)
        connection.execute("SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'")
        connection.autocommit = autocommit
        return connection

    def run(self, query, parameters=None):
        cursor = self.connection.execute(query, parameters)
        return cursor.fetchall() if cursor.description else None

    def value(self, query, parameters=None):
        return self.run(query, parameters)[0][0]

    def dicts(self, query, parameters=None):
        cursor = self.connection.cursor(row_factory=psycopg.rows.dict_row)
        return cursor.execute(query, parameters).fetchall()

    def as_admin(self, query):
        with psycopg.connect(self.admin_url, autocommit=True) as admin:
            cursor = admin.execute(query)
            return cursor.fetchall() if cursor.description else None

    def transform(self, config):
        """From YAML text or plain data. Nothing is created until it is first run."""
        return Transform(self.databases, config_of(config))

    def run_once(self, config):
        """As `transformd run --once` does, in a fresh process."""
        return operations.run_once(self.transform(config))

    def status(self, transform_id):
        return self.dicts("SELECT * FROM transformd.status WHERE id = %s", [transform_id])[0]


def quick_secret(password):
    """As SCRAM stores it, but hashed once. The usual 4,096 times are most of a login's cost."""
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), b"salt", 1)
    client, server = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = (b"salt", hashlib.sha256(client).digest(), server)
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(part).decode() for part in parts))


def config_of(config):
    if isinstance(config, str):
        config = YAML(typ="safe", pure=True).load(config)
    return validate(TransformConfig, {"id": "rollup", **config})
