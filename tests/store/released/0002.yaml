# The transforms whose stored form is in the dump of format 0002.
id: hourly
source:
  table: ev
  retention: forever
  query: {bool: {must_not: {term: {k: hidden}}}}
sync: {capture: triggers, time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h, time_zone: Europe/Berlin}}
    k: {terms: {field: k}}
    band: {histogram: {field: v, interval: 100}}
  aggregations:
    v: {extended_stats: {field: v}}
    f: {extended_stats: {field: f}}
    twice: {sum: {script: "doc['v'].value * 2"}}
    width: {avg: {field: attrs.w}}
    weighted: {weighted_avg: {value: {field: f}, weight: {field: v}}}
    p: {percentiles: {field: f, percents: [50], approximate: true}}
    kinds: {cardinality: {field: v, approximate: true}}
    last: {top_metrics: {metrics: {field: v}, sort: {ts: desc}}}
    large: {filter: {range: {v: {gte: 5}}}, aggs: {top: {max: {field: f}}}}
    size: {range: {field: v, ranges: [{key: low, to: 5}, {key: high, from: 5}]}}
    tags: {terms: {field: tags}}
    before: {time_shift: {field: ts, shift: -1h}}
---
id: daily
source: {transform: hourly}
pivot:
  group_by:
    day: {date_histogram: {field: ts, calendar_interval: 1d, time_zone: Europe/Berlin}}
  aggregations: inherit
---
id: newest
source: {table: ev}
sync: {time: {field: ts}}
latest: {unique_key: [k], sort: ts}
---
id: priced
source:
  table: ev
  retention: forever
  lookups:
    kind: {table: kinds, on: {k: k}}
    price: {table: prices, on: {k: k}, as_of: {field: ts, from: since}}
sync: {capture: triggers, time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    family: {terms: {field: kind.family}}
  aggregations:
    cost: {sum: {sql: v * price.amount}}
    rise: {counter: {field: v}}
    level: {time_weighted_avg: {field: f, method: linear}}
    kinds: {cardinality: {field: v, approximate: true, keep_sketch: true}}
---
id: gauged
source: {table: ev, retention: forever}
sync: {capture: triggers, time: {field: ts}}
dest: {live_view: gauged_now}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
  aggregations:
    total: {sum: {field: v}}
---
id: queried
source: {retention: forever}
sync: {capture: poll}
select: |
  SELECT time_bucket('1 hour', ts) AS hour, family, round(avg(v), 1) AS mean, stddev(f),
         count(DISTINCT v) FILTER (WHERE v > 1) AS large, last(v, ts)
  FROM ev JOIN kinds USING (k) GROUP BY 1, 2 HAVING count(*) > 0
