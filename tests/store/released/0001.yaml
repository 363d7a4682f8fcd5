# The transforms whose stored form is in the dumps of format 0001.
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
