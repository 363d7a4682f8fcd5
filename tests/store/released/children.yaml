# The transforms in children.dump. Each family has something that would stop it after an upgrade.
id: bands
source: {table: ev, retention: forever}
sync: {time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    band: {histogram: {field: p.size, interval: 5}}
    tier: {range: {field: p.size, ranges: [{key: low, to: 5}, {key: high, from: 5}]}}
  aggregations:
    kinds: {value_count: {field: kind}} # added after the purge
---
id: tiers
source: {transform: bands}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    tier: {range: {field: p.size, ranges: [{key: low, to: 5}, {key: high, from: 5}]}}
---
id: days
source: {transform: tiers}
pivot:
  group_by:
    day: {date_histogram: {field: ts, calendar_interval: 1d}}
---
id: codes
source: {table: ev, retention: forever}
sync: {time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    code: {terms: {field: p.code}}
---
id: errors
source: {transform: codes}
pivot:
  group_by:
    day: {date_histogram: {field: ts, calendar_interval: 1d}}
  aggregations:
    failed: {filter: {range: {p.code: {gte: 500}}}}
---
id: unshifted
source: {table: ev, retention: forever}
sync: {time: {field: ts}}
pivot:
  group_by:
    kind: {terms: {field: kind}}
  aggregations:
    named:
      filter: {term: {kind: ts}}
      aggs: {before: {time_shift: {field: ts, shift: -1d}}}
---
id: whole_row
source: {table: ev, retention: forever}
sync: {time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
    known: {terms: {sql: ev IS NOT NULL}}
  aggregations:
    before: {time_shift: {field: ts, shift: -1h}}
---
id: outside
source:
  table: hits
  retention: forever
  query: {bool: {filter: {term: {p.ok: true}}, must_not: {terms: {p.ip: [10.0.0.0/8]}}}}
sync: {time: {field: ts}}
pivot:
  group_by:
    hour: {date_histogram: {field: ts, calendar_interval: 1h}}
