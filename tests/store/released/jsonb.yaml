# The transforms in jsonb.dump. 0.2.0 read their values otherwise, and stored some under other names.
id: hourly
source:
  table: ev
  retention: forever
  query: {bool: {must_not: {terms: {p.ip: [10.0.0.0/8]}}}}
sync: {capture: triggers, time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    band: {histogram: {field: p.size, interval: 100, missing_bucket: false}}
    tier: {range: {field: p.size, ranges: [{key: low, to: 5}, {key: high, from: 5}]}}
    kind: {terms: {field: p.kind}}
  aggregations:
    gb: {stats: {field: p.gb}}
    doubles: {sum: {field: p.gb, value_type: double}}
    filled: {avg: {field: p.gb, missing: 0}}
    p: {percentiles: {field: p.gb, percents: [50], approximate: true}}
    weighted: {weighted_avg: {value: {field: p.gb}, weight: {field: p.size}}}
    twice: {sum: {script: "doc['p.gb'].value * 2"}}
    steps:
      histogram: {field: p.gb, interval: 5}
      aggs: {own: {sum: {}}, whole: {sum: {field: p.gb}}}
    small:
      range: {field: p.gb, ranges: [{key: x, to: 5}]}
      aggs: {own: {sum: {}}, mine: {terms: {}}, all: {histogram: {field: p.gb, interval: 5}}, one: {histogram: {interval: 5}}}
    seen: {date_histogram: {field: p.at, calendar_interval: 1y, format: epoch_second}}
---
id: coarse
source: {transform: hourly}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    band: {histogram: {field: p.size, interval: 100, missing_bucket: false}}
  aggregations: inherit
---
id: daily
source: {transform: coarse}
pivot:
  group_by:
    day: {date_histogram: {field: ts, calendar_interval: 1d}}
  aggregations: inherit
---
id: stays
source:
  table: ev
  retention: forever
  query: {range: {p.gb: {gt: 1}}}
sync: {time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    night: {date_histogram: {field: nights, calendar_interval: 1d}}
