# Example Prometheus rules. They expect the scrape job to be called "transformd".
groups:
  - name: transformd
    rules:
      - alert: TransformdDown
        expr: up{job="transformd"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "transformd on {{ $labels.instance }} does not answer"
          description: "No change is lost while it is down, but its rollups fall behind. Start it."
      - alert: TransformdDatabaseDown
        expr: transformd_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "transformd on {{ $labels.instance }} can't reach its database"
          description: "/_transform/_stats gives the cause. It recovers by itself once that ends."
      - alert: TransformRed
        expr: max by (transform) (transformd_health) == 2
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.transform }} is red"
          description: "transformd status {{ $labels.transform }} gives the cause and the cure."
      - alert: TransformYellow
        expr: max by (transform) (transformd_health) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.transform }} is yellow"
          description: "transformd status {{ $labels.transform }} gives the cause and the cure."
      - alert: TransformLagging
        expr: >
          min by (transform) (transformd_lag_seconds) > 300
          unless on (transform) transformd_state{state="stopped"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.transform }} is {{ $value | humanizeDuration }} behind"
          description: "transformd runs {{ $labels.transform }} shows where the time goes."
      - alert: TransformUnverified
        expr: >
          min by (transform) (transformd_unverified_seconds) > 3600
          unless on (transform) transformd_state{state="stopped"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.transform }} may have lacked some changes for {{ $value | humanizeDuration }}"
          description: "Index a column such as updated_at, raise sync.sweep, or use capture: triggers."
      - alert: TransformRowsTooLate
        expr: max by (transform) (increase(transformd_documents_too_late_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Rows reached sealed buckets of {{ $labels.transform }}, and are not counted"
          description: "Lengthen source.retention, or refresh the period with --force."
