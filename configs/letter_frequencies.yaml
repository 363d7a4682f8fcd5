# How often each letter from A to Z occurs in a day's messages, counted by the Python beside this file.
#
#   CREATE TABLE messages (sent_at timestamptz NOT NULL, message text);
#   CREATE INDEX ON messages (sent_at);
source:
  table: messages
  retention: forever
sync:
  time: {field: sent_at, delay: 10s}
pivot:
  group_by:
    day: {date_histogram: {field: sent_at, calendar_interval: 1d}}
  aggregations:
    letters:
      scripted_metric:
        fields: [message]
        init_script: letter_frequencies.py:start
        map_script: letter_frequencies.py:count
        reduce_script: letter_frequencies.py:total
