"""`geo_bounds` and `geo_centroid`, from the extremes and sums of the coordinates."""

from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.base import Aggregation, Children, MetricNode, Node, Output
from transformd.aggregations.core.floats import float_difference
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.metrics.stats import average_of, count_of, extreme_of
from transformd.aggregations.response.figures import Body, json_figure
from transformd.errors import at
from transformd.expressions.fields import PointField
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr


class PointMetric(Aggregation):
    field: PointField

    def coordinates(self, scope: Scope) -> tuple[Scope, Values, Values]:
        """Longitudes, then latitudes."""
        with at("field"):
            scope, points = scope.each(scope.fields.points(self.field))
        return scope, _coordinate(points, 0, "longitude"), _coordinate(points, 1, "latitude")


def _coordinate(points: Values, index: int, name: str) -> Values:
    return points.map(lambda point: sql.item(point, sql.literal(index)), Type.FLOAT, name)


def _span(scope: Scope, values: Values) -> tuple[Expr, Expr]:
    least, greatest = (extreme_of(scope, values, greatest=end).sql for end in (False, True))
    return least, greatest


def _point(latitude: float, longitude: float) -> Body:
    return {"lat": json_figure(latitude), "lon": json_figure(longitude)}


class GeoBounds(PointMetric):
    type_name = "geo_bounds"

    wrap_longitude: bool = True

    def lower(self, scope: Scope, children: Children) -> Node:
        scope, longitudes, latitudes = self.coordinates(scope)
        bottom, top = _span(scope, latitudes)
        west = _span(scope, longitudes.only(lambda value: value < 0, "west"))
        east = _span(scope, longitudes.only(lambda value: value >= 0, "east"))
        left, right = sa.func.least(west[0], east[0]), sa.func.greatest(west[1], east[1])
        sides: dict[str, Expr] = {"top": top, "bottom": bottom, "left": left, "right": right}
        if self.wrap_longitude:
            around = float_difference(west[1] + sql.literal(360), east[0])
            wraps = around < float_difference(right, left)
            sides["left"] = sa.case((wraps, east[0]), else_=left)
            sides["right"] = sa.case((wraps, west[1]), else_=right)
        outputs = {name: Output.of(side, Type.FLOAT) for name, side in sides.items()}
        return MetricNode(outputs, respond=_bounds)


def _bounds(sides: dict[str, Any]) -> Body:
    if sides["top"] is None:
        return {}
    corners = {
        "top_left": _point(sides["top"], sides["left"]),
        "bottom_right": _point(sides["bottom"], sides["right"]),
    }
    return {"bounds": corners}


class GeoCentroid(PointMetric):
    type_name = "geo_centroid"

    def lower(self, scope: Scope, children: Children) -> Node:
        scope, longitudes, latitudes = self.coordinates(scope)
        outputs = {
            "lat": average_of(scope, latitudes),
            "lon": average_of(scope, longitudes),
            "count": count_of(scope, latitudes),
        }
        return MetricNode(outputs, respond=_centroid)


def _centroid(values: dict[str, Any]) -> Body:
    if not values["count"]:
        return {"count": 0}
    return {"location": _point(values["lat"], values["lon"]), "count": values["count"]}
