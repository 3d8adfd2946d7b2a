groups:
  - name: hamlet
    rules:
      - alert: HamletPartDown
        expr: |
          (count by (namespace) (max by (namespace, part) (hamlet_ready) == 1)
          or 0 * max by (namespace) (max_over_time(hamlet_ready[1d]))) < 6
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Only {{ $value }} of the six components have a replica that is ready."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#a-part-is-down
      - alert: HamletRequestsFailing
        expr: |
          sum by (namespace) (rate(hamlet_http_requests_total{part="gateway", status=~"5.."}[5m]))
          / sum by (namespace) (rate(hamlet_http_requests_total{part="gateway"}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of HTTP requests fail."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#requests-fail
      - alert: HamletToolsFailing
        expr: |
          sum by (namespace) (rate(hamlet_tool_calls_total{code="internal"}[5m]))
          / sum by (namespace) (rate(hamlet_tool_calls_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of tool calls fail."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#requests-fail
      - alert: HamletRPCsFailing
        expr: |
          sum by (namespace, part) (rate(hamlet_rpc_calls_total{code="internal"}[5m]))
          / sum by (namespace, part) (rate(hamlet_rpc_calls_total[5m])) > 0.02
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of RPCs to {{ $labels.part }} fail."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#requests-fail
      - alert: HamletToolsSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, le) (rate(hamlet_tool_duration_seconds_bucket{tool!="check_answer"}[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The 95th percentile of tool call duration is over a second."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#requests-are-slow
      - alert: HamletDatabaseUnreachable
        expr: |
          min by (namespace, part) (hamlet_database_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.part }} gets no answer from Postgres."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#postgres-is-unreachable
      - alert: HamletNATSUnreachable
        expr: |
          min by (namespace, part) (hamlet_nats_connected) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} is not connected to NATS."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#events-are-not-flowing
      - alert: HamletWorkerFailing
        expr: |
          max by (namespace, part, worker) (hamlet_worker_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "In {{ $labels.part }}, {{ $labels.worker }} keeps failing."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#background-work-fails
      - alert: HamletOutboxStuck
        expr: |
          max by (namespace, part) (hamlet_outbox_age_seconds) > 120
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "An event of {{ $labels.part }} has waited {{ $value | humanizeDuration }} to be handled."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#events-are-not-flowing
      - alert: HamletEventsSetAside
        expr: |
          sum by (namespace, consumer) (increase(hamlet_events_handled_total{outcome="set_aside"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumer }} cannot handle an event."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#an-event-was-set-aside
      - alert: HamletIndexLagging
        expr: |
          max by (namespace) (hamlet_index_lag_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A change has waited {{ $value | humanizeDuration }} to be searchable."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#the-index-lags
      - alert: HamletApprovedWritesStuck
        expr: |
          max by (namespace) (hamlet_approvals_unapplied_age_seconds) > 120
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "An approved write has waited {{ $value | humanizeDuration }} to be applied."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#approved-writes-are-not-applied
      - alert: HamletApprovalsNeglected
        expr: |
          max by (namespace) (hamlet_approvals_pending_age_seconds) > 7 * 86400
        labels: {severity: info}
        annotations:
          summary: "A held write has waited a week for approval."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#nobody-decides-approvals
      - alert: HamletWebhooksFailing
        expr: |
          sum by (namespace) (rate(hamlet_webhook_attempts_total{outcome="failed"}[30m]))
          / sum by (namespace) (rate(hamlet_webhook_attempts_total[30m])) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of webhook attempts fail."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#webhooks-fail-or-wait
      - alert: HamletMailBehind
        expr: |
          max by (namespace) (hamlet_mail_age_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A mail has waited {{ $value | humanizeDuration }} to be sent."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#mail-is-not-sent
      - alert: HamletWebhooksBehind
        expr: |
          max by (namespace) (hamlet_webhook_due_age_seconds) > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A delivery has been due for {{ $value | humanizeDuration }}."
          runbook_url: https://github.com/hamlet/hamlet/blob/main/docs/runbook.md#webhooks-fail-or-wait
