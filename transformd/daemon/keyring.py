"""Stored configs have no passwords. The daemon's files do, and it uses them for both."""

from transformd.config.models import TransformConfig
from transformd.store.connections import Database, Databases, without_password


class Keyring(Databases):
    def __init__(self, url: str) -> None:
        self._with_password: dict[str | None, str] = {}
        super().__init__(url)

    def learn(self, config: TransformConfig) -> None:
        for url in filter(None, (config.source.url, config.dest.url)):
            self._with_password[without_password(url)] = url

    def at(self, url: str | None) -> Database:
        return super().at(self._with_password.get(url, url))
