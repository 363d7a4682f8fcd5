"""What SQL, other databases and Elasticsearch call aggregations that go by another name here."""

_CURES = {
    "count n": 'write "value_count"; "doc_count" already counts the rows',
    "count_distinct distinct_count countdistinct distinct unique uniq nunique ndv": (
        'write "cardinality"'
    ),
    "approx_count_distinct approx_distinct hyperloglog hll": (
        'write "cardinality", with approximate: true'
    ),
    "average mean": 'write "avg"',
    "total": 'write "sum"',
    "minimum least": 'write "min"',
    "maximum greatest": 'write "max"',
    "median": 'write "percentiles", with percents: [50]',
    "percentile percentile_cont percentile_disc quantile quantiles p50 p75 p90 p95 p99": (
        'write "percentiles", with such as percents: [95]'
    ),
    "approx_percentile percentile_agg tdigest uddsketch": (
        'write "percentiles", with approximate: true'
    ),
    "stddev stddev_pop stddev_samp std stdev std_deviation variance var var_pop var_samp": (
        'write "extended_stats"'
    ),
    "last latest last_value arg_max argmax max_by top_hits": (
        'write "top_metrics", with such as {metrics: {field: price}, sort: {created_at: desc}}'
    ),
    "first earliest first_value arg_min argmin min_by any_value": (
        'write "top_metrics", with such as {metrics: {field: price}, sort: {created_at: asc}}'
    ),
    "mode string_agg array_agg json_agg jsonb_agg bool_and bool_or every corr": (
        'write "aggregate", with such as sql: "mode() WITHIN GROUP (ORDER BY x)"'
    ),
    "metric_selector": 'write "top_metrics"',
    "increase counter_agg": 'write "counter"',
    "time_weight twa twap": 'write "time_weighted_avg"',
    "rate per_second": (
        'write "bucket_script", and divide a sum, a "counter" or the count by the length of the bucket'
    ),
    "ratio divide percent": 'write "bucket_script"',
    "count_if countif sum_if sumif where": 'write "filter", with the metric under it',
    "having": 'write "bucket_selector"',
    "running_total cumsum": 'write "cumulative_sum"',
    "delta diff serial_diff": 'write "derivative"',
    "date_trunc date_bin time_bucket auto_date_histogram": 'write "date_histogram"',
    "width_bucket variable_width_histogram": 'write "histogram"',
    "term group_by significant_terms": 'write "terms"',
    "composite": 'write "multi_terms", or in a pivot list its sources under "group_by"',
    "geohash_grid geohex_grid": 'write "geotile_grid"',
    "field sql script": "put it under an aggregation's type, as in sum: {field: price}",
}
OTHER_NAMES = {name: cure for names, cure in _CURES.items() for name in names.split()}
