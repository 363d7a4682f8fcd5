# Energy and temperature of each sensor by hour and day, and the fleet's energy by day.
#
#   CREATE TABLE readings (
#       id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at timestamptz NOT NULL, sensor text,
#       watt_hours bigint, celsius double precision
#   );
#   CREATE INDEX ON readings (at);

id: sensors_hourly
source:
  table: readings
  retention: 30d
sync:
  capture: triggers
  time: {field: at}
pivot:
  group_by:
    hour: {date_histogram: {field: at, calendar_interval: 1h}}
    sensor: {terms: {field: sensor}}
  aggregations:
    # The meter only counts up, and starts from 0 again when the sensor restarts.
    energy: {counter: {field: watt_hours}}
    # A sensor reports more often while its temperature changes, which would skew a plain avg.
    celsius: {time_weighted_avg: {field: celsius, method: linear}}
---
id: sensors_daily
source: {transform: sensors_hourly}
pivot:
  group_by:
    day: {date_histogram: {field: at, calendar_interval: 1d}}
    sensor: {terms: {field: sensor}}
  aggregations: inherit
---
id: fleet_daily
source: {transform: sensors_daily}
pivot:
  group_by:
    day: {date_histogram: {field: at, calendar_interval: 1d}}
  aggregations:
    energy: {counter: {field: watt_hours}}
