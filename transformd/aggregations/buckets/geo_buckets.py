"""`geo_distance` and `geotile_grid`: rings around a point, and the tiles of a web map."""

import math
from typing import Annotated, Any, ClassVar, Literal

import sqlalchemy as sa
from pydantic import Field

from transformd import sql
from transformd.aggregations.buckets.fixed_list import Choices
from transformd.aggregations.buckets.ranges import SOME, NumberBounds, Ranged
from transformd.aggregations.buckets.terms import TermBuckets
from transformd.aggregations.core.answers import View
from transformd.aggregations.core.base import Children, Grouper, Node
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.response.keys import key_shower
from transformd.errors import Invalid, at, suggest
from transformd.expressions.constants import as_float, is_number
from transformd.expressions.fields import PointField
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.options import Options, checked_by
from transformd.sql import Expr

_EARTH_RADIUS = 6_371_008.7714
_UNITS = {
    1.0: "m meters",
    1000.0: "km kilometers",
    0.01: "cm centimeters",
    0.001: "mm millimeters",
    1609.344: "mi miles",
    0.9144: "yd yards",
    0.3048: "ft feet",
    0.0254: "in inch",
    1852.0: "nmi NM nauticalmiles",
}
_METRES = {name: metres for metres, names in _UNITS.items() for name in names.split()}
_GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz"
_MAP_EDGE = 85.0511287798066


def metres_in(unit: str) -> float:
    if unit not in _METRES:
        raise Invalid(f'unknown unit of distance "{unit}"{suggest(unit, _METRES)}')
    return _METRES[unit]


def parse_point(written: Any) -> tuple[float, float]:
    """The longitude and the latitude."""
    parts = _coordinates(written)
    if len(parts) != 2 or not all(is_number(part) for part in parts):
        raise Invalid('this is not a point; write {lat: 52.4, lon: 4.9}, "52.4,4.9" or [4.9, 52.4]')
    lon, lat = map(as_float, parts)
    if abs(lat) > 90 or abs(lon) > 180:
        raise Invalid(
            f"latitude {lat:g}, longitude {lon:g} is not on Earth; text has the latitude first, "
            "and a list the longitude"
        )
    return lon, lat


def _coordinates(written: Any) -> list[Any]:
    match written:
        case {"lat": lat, "lon": lon} if len(written) == 2:
            return [lon, lat]
        case {"type": "Point" | "point", "coordinates": list(parts)} | list(parts):
            return parts
        case str() if written.upper().startswith("POINT"):
            return written[5:].strip("() ").split()
        case str() if "," in written:
            return [part.strip() for part in reversed(written.split(","))]
        case str() if 0 < len(written) <= 12 and set(written) <= set(_GEOHASH_DIGITS):
            bits = "".join(f"{_GEOHASH_DIGITS.index(digit):05b}" for digit in written)
            sides = ((bits[::2], 360), (bits[1::2], 180))
            return [(int(side, 2) / 2 ** len(side) - 0.5) * span for side, span in sides]
    return []


Point = Annotated[Any, checked_by(parse_point)]


def _points(scope: Scope, field: PointField, missing: Any = None) -> Values:
    """A point that is not on Earth, NaN included, is missing."""
    with at("field"):
        points = scope.fields.points(field)
    if missing is not None:
        text = str(parse_point(missing))
        points = points.or_else(sql.literal(text), f"or {text}")

    def is_on_earth(point: Expr) -> Expr:
        lon, lat = _sides(point)
        return sa.and_(sa.func.abs(lat) <= sql.literal(90), sa.func.abs(lon) <= sql.literal(360))

    return points.only(is_on_earth, "on earth")


def _sides(point: Expr) -> tuple[Expr, Expr]:
    return sql.item(point, sql.literal(0)), sql.item(point, sql.literal(1))


def _coarse(degrees: Expr) -> Expr:
    """An angle so tiny that PostgreSQL would fail to halve it becomes 0. Others stay as they are."""
    return sql.op(degrees + sql.literal(1e-100), "-", sql.literal(1e-100))


class GeoDistance(Ranged):
    type_name = "geo_distance"
    synonyms: ClassVar[dict[str, str]] = {"center": "origin"}

    field: PointField
    origin: Point
    unit: Annotated[str, checked_by(metres_in)] = "m"
    distance_type: Literal["arc", "plane"] = "arc"
    ranges: Annotated[list[NumberBounds], SOME]
    missing: Point = None

    def choices(self, scope: Scope) -> Choices:
        meaning = f"{self.distance_type} from {parse_point(self.origin)} in {metres_in(self.unit)}m"
        distances = _points(scope, self.field, self.missing).map(
            self._distance, Type.FLOAT, meaning
        )
        return self.number_choices(distances, self.ranges, None, least=0.0)

    def _distance(self, point: Expr) -> Expr:
        (lon, lat), (origin_lon, origin_lat) = _sides(point), parse_point(self.origin)
        east, north = (
            _coarse(d) for d in (lon - sql.literal(origin_lon), lat - sql.literal(origin_lat))
        )
        angle: Expr
        if self.distance_type == "plane":
            middle = _coarse(lat + sql.literal(origin_lat)) * sql.literal(0.5)
            side = sa.func.point(east * sa.func.cosd(middle), north)
            angle = sa.func.radians(sql.op(side, "<->", sql.literal("(0,0)", "point")))
        else:
            # The haversine formula. `<->` is a hypotenuse that neither overflows nor underflows.
            narrowing = sa.func.cosd(lat) * sql.literal(math.cos(math.radians(origin_lat)))
            across = sa.func.sind(east * sql.literal(0.5)) * sa.func.sqrt(narrowing)
            side = sa.func.point(across, sa.func.sind(north * sql.literal(0.5)))
            chord = sql.op(side, "<->", sql.literal("(0,0)", "point"))
            angle = sa.func.asin(chord * sql.literal(1 - 1e-15)) * sql.literal(2.0)
        return angle * sql.literal(_EARTH_RADIUS / metres_in(self.unit))


class Box(Options):
    top_left: Point
    bottom_right: Point


class GeotileGrid(Grouper):
    type_name = "geotile_grid"

    field: PointField
    precision: Annotated[int, Field(ge=0, le=29)] = 7
    bounds: Box | None = None
    size: Annotated[int, Field(ge=1, lt=2**31)] = 10_000
    shard_size: int | None = None

    def grouping(self, scope: Scope) -> Grouping:
        self.check_group("size")
        return self._grouping(scope, keeps_missing=self.missing_bucket and self.bounds is None)

    def lower(self, scope: Scope, children: Children) -> Node:
        self.check_inner()
        inner = scope.group(self._grouping(scope, keeps_missing=False)).inheriting(None)
        key, slash = inner.keys[-1].column, sql.literal("/")
        x, y = (sql.cast(sa.func.split_part(key, slash, part), "int") for part in (2, 3))
        order = (sql.ref(ROW_COUNT).desc(), x.desc(), y.desc())
        view = View(inner.grain, children(inner), order=order, size=self.size)
        return TermBuckets(view, "list", [key_shower(Type.TEXT)], counts_others=False)

    def _grouping(self, scope: Scope, *, keeps_missing: bool) -> Grouping:
        points = _points(scope, self.field)
        if self.bounds:
            corners = parse_point(self.bounds.top_left), parse_point(self.bounds.bottom_right)
            points = points.only(
                lambda point: self._touches(point, *corners), f"tiles in {corners}"
            )
        return Grouping(
            points.map(self._name, Type.TEXT, f"tile {self.precision}"), points, keeps_missing
        )

    def _name(self, point: Expr) -> Expr:
        x, y = (sql.cast(number, "text") for number in self._tile(point))
        name = (
            sql.literal(f"{self.precision}/", "text").concat(x).concat(sql.literal("/")).concat(y)
        )
        return sa.case((point.is_not(None), name))

    def _tile(self, point: Expr) -> tuple[Expr, Expr]:
        """In the Web Mercator projection, whose top and bottom rows take in the poles."""
        lon, lat = _sides(point)
        tiles, edge = sql.literal(float(2**self.precision)), sql.literal(_MAP_EDGE)
        shown = sa.func.greatest(sa.func.least(_coarse(lat), edge), sql.literal(-_MAP_EDGE))
        north = sql.op(sa.func.atanh(sa.func.sind(shown)), "/", sql.literal(2 * math.pi))
        east = sql.op(lon + sql.literal(180.0), "/", sql.literal(360.0))
        wrapped = sa.case((east == 1, east), else_=east - sa.func.floor(east))
        last = sql.literal(2**self.precision - 1)
        x, y = (
            sa.func.greatest(sa.func.least(sql.cast(sa.func.floor(share * tiles), "int"), last), 0)
            for share in (wrapped, sql.literal(0.5) - north)
        )
        return x, y

    def _touches(self, point: Expr, first: tuple[float, float], last: tuple[float, float]) -> Expr:
        (left, top), (right, bottom) = (
            self._tile(sql.literal(str(c), "point")) for c in (first, last)
        )
        x, y = self._tile(point)
        crosses_date_line = first[0] > last[0]
        across = (sa.or_ if crosses_date_line else sa.and_)(x >= left, x <= right)
        return sa.and_(across, y.between(top, bottom))
