# A bill for each customer's own month, at the prices that held when each call was made.
#
#   CREATE TABLE customers (id bigint PRIMARY KEY, zone text);
#   CREATE TABLE prices (
#       meter text, valid_from timestamptz, amount numeric NOT NULL, PRIMARY KEY (meter, valid_from)
#   );
#   CREATE TABLE calls (
#       made_at timestamptz NOT NULL, customer_id bigint NOT NULL REFERENCES customers,
#       meter text NOT NULL, quantity numeric NOT NULL
#   );
#   CREATE INDEX ON calls (made_at);
#   CREATE INDEX ON calls (customer_id);
#   CREATE INDEX ON calls (meter, made_at);
#
# Once January has ended everywhere, close it: transformd seal metered_bill --before 2025-02-01
source:
  table: calls
  retention: forever
  lookups:
    customer: {table: customers}
    price: {table: prices, on: {meter: meter}, as_of: {field: made_at, from: valid_from}}
sync:
  capture: triggers
  time: {field: made_at}  # so that calls which arrive on time are not logged
pivot:
  group_by:
    month:
      date_histogram: {field: made_at, calendar_interval: 1M, time_zone: {field: customer.zone}}
    customer_id: {terms: {field: customer_id}}
  aggregations:
    amount: {sum: {sql: quantity * price.amount}}
    priced: {value_count: {field: price.amount}}  # below doc_count if a call has no price
