id: reviews_by_minute
description: Every change is captured by triggers. Minutes older than 6 hours are sealed.
source: {table: reviews, retention: 6h}
frequency: 1s
sync:
  capture: triggers
  time: {field: created_at, delay: 1s}
pivot:
  group_by:
    minute: {date_histogram: {field: created_at, calendar_interval: 1m}}
    product: {terms: {field: product}}
  aggregations:
    avg_stars: {avg: {field: stars}}
    worst: {min: {field: stars}}
---
id: reviews_hourly
description: A chain, which rolls up the minutes and never reads the table.
source: {transform: reviews_by_minute}
pivot:
  group_by:
    hour: {date_histogram: {field: created_at, calendar_interval: 1h}}
    product: {terms: {field: product}}
  aggregations: inherit
---
id: reviews_per_product
description: Running totals, with no date bucket.
source: {table: reviews}
frequency: 2s
sync: {capture: triggers}
pivot:
  group_by:
    product: {terms: {field: product}}
  aggregations:
    avg_stars: {avg: {field: stars}}
