# What each customer used of each meter in each month, ready for an invoice.
#
#   CREATE TABLE usage_events (
#       id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
#       used_at timestamptz NOT NULL, customer_id bigint NOT NULL, meter text NOT NULL,
#       quantity numeric NOT NULL, unit_price numeric NOT NULL, billable boolean NOT NULL
#   );
#   CREATE INDEX ON usage_events (used_at);
#
# Close a month before you invoice it: transformd seal usage_billing --before 2025-02-01T05:00Z
source:
  table: usage_events
  query: {term: {billable: true}}
  retention: forever  # or, say, 400d, if old events are purged
sync:
  capture: triggers  # a correction or a refund is in the very next checkpoint
  time: {field: used_at}
pivot:
  group_by:
    month:
      date_histogram: {field: used_at, calendar_interval: 1M, time_zone: America/New_York}
    customer_id: {terms: {field: customer_id}}
    meter: {terms: {field: meter}}
  aggregations:
    quantity: {sum: {field: quantity}}
    amount: {sum: {sql: quantity * unit_price}}  # numeric stays numeric, so no cent is lost
    last_used_at: {max: {field: used_at}}
