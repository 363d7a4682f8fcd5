"""The values of a `Term`. Unlike a field's, they are what SQL says: an array is one value."""

from transformd import sql
from transformd.expressions.fields import Fields
from transformd.expressions.formulas import Term
from transformd.expressions.signatures import Signature
from transformd.expressions.types import PLAIN_TYPES, Type
from transformd.expressions.values import Condition, Values
from transformd.sql import Expr

# Those that come back unchanged from the type that they are stored in. Any other is kept as text.
_STORED_AS = PLAIN_TYPES | {
    "float4": Type.FLOAT,
    "text": Type.TEXT,
    "varchar": Type.TEXT,
    "inet": Type.IP,
    "jsonb": Type.JSON,
}


def sql_of(term: Term, fields: Fields) -> Expr:
    references = (fields.reference(fields.column(name)) for name in term.fields)
    return sql.template(term.template, *references)


def signature_of(term: Term, fields: Fields) -> Signature:
    inputs = map(fields.signature, term.fields)
    return Signature.of("sql", *inputs, constant=[term.template, term.zone])


def condition_of(term: Term, fields: Fields) -> Condition:
    return Condition(sql_of(term, fields), signature_of(term, fields))


def stored_type(term: Term) -> Type:
    return _STORED_AS.get(term.type.base, Type.TEXT)


def is_field(term: Term) -> bool:
    """Whether a pivot would read the same values, so that the two have the same states."""
    kind = _STORED_AS.get(term.type.base, Type.JSON)
    return term.is_column and not kind.is_time and kind is not Type.JSON


def values_of(term: Term, fields: Fields) -> Values:
    if is_field(term):
        return fields.values(term.fields[0])
    kind = stored_type(term)
    return Values(sql.cast(sql_of(term, fields), kind.value), kind, signature_of(term, fields))
