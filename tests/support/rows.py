"""A table whose rows expressions are evaluated on."""

from transformd import sql
from transformd.expressions.fields import Fields
from transformd.expressions.queries import Query
from transformd.expressions.sources import ValueSource
from transformd.options import validate
from transformd.store import catalog


class Rows:
    """The table has an `id`, and results come in its order."""

    def __init__(self, db, name, **options):
        self.db = db
        with db.databases.at(None).transaction() as session:
            self.fields = Fields(catalog.describe(session, name).table, **options)
        self.name = self.fields.table.qualified

    def select(self, expression):
        query = f"SELECT {sql.render(expression)} FROM {self.name} ORDER BY id"
        return [value for (value,) in self.db.run(query)]

    def values(self, wanted="any", **source):
        values = validate(ValueSource, source).values(self.fields, wanted)
        return self.select(values.array() if values.many else values.one)

    def where(self, query):
        return sql.render(validate(Query, query).condition(self.fields).sql)

    def matching(self, query):
        found = self.db.run(f"SELECT id FROM {self.name} WHERE {self.where(query)} ORDER BY id")
        return [number for (number,) in found]
