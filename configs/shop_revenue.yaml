# Revenue by day and category, where the amount, the date and the category are in three tables.
#
#   CREATE TABLE products (id bigint PRIMARY KEY, category text NOT NULL);
#   CREATE TABLE orders (id bigint PRIMARY KEY, created_at timestamptz NOT NULL, status text NOT NULL);
#   CREATE TABLE order_lines (
#       order_id bigint NOT NULL REFERENCES orders, product_id bigint NOT NULL REFERENCES products,
#       amount numeric NOT NULL
#   );
#   CREATE INDEX ON orders (created_at);
#   CREATE INDEX ON order_lines (order_id);
#   CREATE INDEX ON order_lines (product_id);
source:
  table: order_lines
  retention: forever
  lookups:  # each by its foreign key
    orders: {required: true}
    product: {table: products}
  query: {term: {orders.status: paid}}
sync:
  capture: triggers  # a refund, or a product that moves, is in the very next checkpoint
pivot:
  group_by:
    day: {date_histogram: {field: orders.created_at, calendar_interval: 1d}}
    category: {terms: {field: product.category}}
  aggregations:
    revenue: {sum: {field: amount}}
