# The present state of each order, from a log of events that may arrive out of order.
#
#   CREATE TABLE order_events (
#       id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
#       order_id bigint NOT NULL, happened_at timestamptz NOT NULL,
#       status text NOT NULL, details jsonb
#   );
#   CREATE INDEX ON order_events (order_id);
source:
  table: order_events
sync:
  capture: triggers
latest:
  unique_key: [order_id]
  sort: happened_at
