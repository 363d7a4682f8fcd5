import pytest

from transformd.aggregations.other_names import OTHER_NAMES
from transformd.aggregations.tree import TYPES
from transformd.errors import suggest


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("sun", "sum"),
        ("agv", "avg"),
        ("Cardinalty", "cardinality"),
        ("datehistogram", "date_histogram"),
        ("percnetiles", "percentiles"),
        ("weighted_average", "weighted_avg"),
    ],
)
def test_a_slip_gets_the_word_that_was_meant(word, meant):
    assert suggest(word, TYPES) == f'; did you mean "{meant}"?'


@pytest.mark.parametrize("word", ["count_distinct", "median", "rate", "mode", "string_agg"])
def test_another_word_is_not_taken_for_a_slip(word):
    assert "did you mean" not in suggest(word, TYPES)


def test_other_names_lead_to_aggregations_that_exist():
    cures = [cure for cure in OTHER_NAMES.values() if cure.startswith("write")]
    assert {cure.split('"')[1] for cure in cures} <= set(TYPES)
