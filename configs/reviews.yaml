# The average stars of each product's verified reviews, by the hour, for a table such as:
#   CREATE TABLE reviews (product_id int, stars int, verified boolean, created_at timestamptz);
#   CREATE INDEX ON reviews (created_at);
id: reviews_hourly
source:
  table: reviews
  retention: 90d                # raw rows may be purged after this; or `forever`
  query: {term: {verified: true}}
dest:
  table: reviews_hourly
frequency: 10s
sync:
  time: {field: created_at, delay: 60s}
  capture: triggers
pivot:
  group_by:
    hour: {date_histogram: {field: created_at, calendar_interval: 1h, time_zone: Europe/Berlin}}
    product: {terms: {field: product_id}}
  aggregations:
    avg_stars: {avg: {field: stars}}
