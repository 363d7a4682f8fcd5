# One-minute candles: open, high, low, close, volume and the volume-weighted price.
#
#   CREATE TABLE trades (
#       id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
#       traded_at timestamptz NOT NULL, symbol text NOT NULL,
#       price numeric NOT NULL, size integer NOT NULL
#   );
#   CREATE INDEX ON trades (traded_at);
source:
  table: trades
  retention: forever
frequency: 1s
sync:
  capture: triggers
  time: {field: traded_at}
pivot:
  group_by:
    minute: {date_histogram: {field: traded_at, fixed_interval: 1m}}
    symbol: {terms: {field: symbol}}
  aggregations:
    # These become open_price and close_price. Trades at the same instant go by their id.
    open: {top_metrics: {metrics: {field: price}, sort: {traded_at: asc}}}
    close: {top_metrics: {metrics: {field: price}, sort: {traded_at: desc}}}
    high: {max: {field: price}}
    low: {min: {field: price}}
    volume: {sum: {field: size}}
    vwap: {weighted_avg: {value: {field: price}, weight: {field: size}}}
