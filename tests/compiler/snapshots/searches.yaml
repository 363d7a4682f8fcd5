# Searches whose SQL is kept beside this file. They read the table of configs/api_latency.yaml.
table:
  dates and terms:
    query: {range: {at: {gte: "2025-01-01", lt: now/d}}}
    aggs:
      days:
        date_histogram: {field: at, calendar_interval: 1d, time_zone: Europe/Berlin}
        aggs:
          busiest:
            terms: {field: endpoint, size: 3, order: {mean: desc}}
            aggs: {mean: {avg: {field: ms}}}
  queries and scripts:
    query:
      bool:
        filter: [{prefix: {endpoint: /api}}, {exists: {field: ms}}]
        must_not: {terms: {status: [401, 404]}}
    aggs:
      seconds: {extended_stats: {script: "doc['ms'].value / 1000"}}
      weight: {sum: {sql: status % 100}}
  ranges and filters:
    aggs:
      speed:
        range: {field: ms, ranges: [{to: 100}, {from: 100}]}
        aggs: {users: {cardinality: {field: user_id}}}
      kinds: {filters: {filters: {failed: {range: {status: {gte: 500}}}, fine: {term: {status: 200}}}}}
  sketches and first rows:
    aggs:
      bands:
        histogram: {field: status, interval: 100}
        aggs:
          ms: {percentiles: {field: ms, percents: [99], approximate: true}}
          last: {top_metrics: {metrics: {field: ms}, sort: {at: desc}}}
  time shift: &shift
    query: {range: {at: {gte: "2025-01-01", lt: "2025-02-01"}}}
    aggs:
      days:
        date_histogram: {field: at, calendar_interval: 1d}
        aggs:
          before:
            time_shift: {field: at, shift: -7d}
            aggs: {mean: {avg: {field: ms}}}
rollup:
  coarser buckets:
    query: {term: {endpoint: /login}}
    aggs:
      months:
        date_histogram: {field: at, calendar_interval: 1M}
        aggs:
          mean: {avg: {field: ms}}
          errors: {filter: {range: {status: {gte: 500}}}}
  sketches by key:
    query: {range: {at: {gte: now-7d/d}}}
    aggs:
      endpoints:
        terms: {field: endpoint}
        aggs:
          ms: {percentiles: {field: ms, percents: [99], approximate: true}}
          users: {cardinality: {field: user_id, approximate: true}}
  filter on a key:
    aggs:
      api: {filter: {prefix: {endpoint: /api}}, aggs: {mean: {avg: {field: ms}}}}
  time shift: *shift
