# Each month's ten best-selling products, beside what each sold in that month a year before.
#
#   CREATE TABLE sales (sold_at timestamptz NOT NULL, product text NOT NULL, amount numeric NOT NULL);
#   CREATE INDEX ON sales (sold_at);
source:
  table: sales
  retention: forever
sync:
  capture: triggers
  time: {field: sold_at}
pivot:
  group_by:
    month: {date_histogram: {field: sold_at, calendar_interval: 1M}}
  aggregations:
    products:
      terms: {field: product, size: 10, order: {revenue: desc}}
      aggregations:
        revenue: {sum: {field: amount}}
        last_year:
          time_shift: {field: sold_at, shift: -1y}
          aggregations:
            revenue: {sum: {field: amount}}
