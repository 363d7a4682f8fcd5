# p99 latency, errors and distinct users by minute, hour and day, from a week of raw requests.
#
#   CREATE TABLE requests (
#       at timestamptz NOT NULL, endpoint text, status int, user_id bigint, ms double precision
#   );
#   CREATE INDEX ON requests (at);

id: api_1m
source:
  table: requests
  retention: 7d
sync:
  capture: triggers
  time: {field: at}
pivot:
  group_by:
    minute: {date_histogram: {field: at, calendar_interval: 1m}}
    endpoint: {terms: {field: endpoint}}
  aggregations:
    # Exact percentiles and distinct counts can't be combined. Sketches can.
    ms: {percentiles: {field: ms, percents: [50, 99], approximate: true}}
    users: {cardinality: {field: user_id, approximate: true}}
    mean_ms: {avg: {field: ms}}
    errors: {filter: {range: {status: {gte: 500}}}}
retention_policy:
  time: {field: minute, max_age: 30d}
---
id: api_1h
source: {transform: api_1m}
pivot:
  group_by:
    hour: {date_histogram: {field: at, calendar_interval: 1h}}
    endpoint: {terms: {field: endpoint}}
  aggregations: inherit
---
id: api_1d
source: {transform: api_1h}
pivot:
  group_by:
    day: {date_histogram: {field: at, calendar_interval: 1d}}
  aggregations: inherit
