# Prometheus alert rules. docs/runbook.md says what to do about each, and
# `promtool test rules deploy/alerts_test.yaml` tests them.
groups:
  - name: onceward
    rules:
      # Every other rule reads what a replica reports, so these three look for reports that are missing.
      - alert: OncewardDown
        expr: absent(onceward_database_up)
        for: 3m
        labels: {severity: page}
        annotations: {summary: "No replica of Onceward is running, or none is scraped"}
      # Only its past says that a job or a consumer should exist. After removing one, silence its alert for a day.
      - alert: OncewardJobDown
        expr: |
          (group by (job) (last_over_time(onceward_database_up[1d])) unless on (job) onceward_database_up)
          and on () onceward_database_up
        for: 3m
        labels: {severity: page}
        annotations: {summary: "No replica of job {{ $labels.job }} is running"}
      - alert: OncewardConsumerDown
        expr: |
          (
            group by (job, consumer) (last_over_time(onceward_loop_up{consumer!=""}[1d]) or last_over_time(onceward_lag_records[1d]))
            unless on (job, consumer) (onceward_loop_up or onceward_lag_records or onceward_consumer_stopped == 1)
          ) and on (job) onceward_database_up
        for: 3m
        labels: {severity: page}
        annotations: {summary: "No replica runs {{ $labels.consumer }}"}
      - alert: OncewardLoopDown
        expr: max by (job, loop, consumer) (onceward_loop_up) == 0 unless on (job) max by (job) (onceward_database_up) == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "The {{ $labels.loop }} loop{{ with $labels.consumer }} of {{ . }}{{ end }} fails or hangs on every replica; see the log"}
      - alert: OncewardReplicaFailing
        expr: min by (job, instance) (onceward_loop_up == 0 and on (job, loop, consumer) onceward_loop_up == 1)
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "A loop fails or hangs on {{ $labels.instance }}, and works on other replicas; see its log"}
      - alert: OncewardConsumerStopped
        expr: max by (job, consumer) (onceward_consumer_stopped) == 1
        labels: {severity: page}
        annotations: {summary: "{{ $labels.consumer }} has stopped at a gap; run onceward status"}
      - alert: OncewardDatabaseDown
        expr: onceward_database_up == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "Onceward cannot read PostgreSQL, and takes no work"}
      # Meanwhile there are no gauges of entries and reviews, so their alerts are silent.
      - alert: OncewardShardDown
        expr: min by (job, shard) (onceward_shard_up) == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "Shard {{ $labels.shard }} is down, and the work that needs it waits; run onceward status"}
      - alert: OncewardOutboxStuck
        expr: max by (job) (onceward_outbox_oldest_seconds) > 300
        for: 5m
        labels: {severity: page}
        annotations: {summary: "An event has waited over 5 minutes; see the relay's log, and onceward outbox list"}
      - alert: OncewardEventsRefused
        expr: max by (job) (onceward_outbox_refused_events) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "The broker refused events; run onceward outbox list"}
      # A replica whose loop hangs keeps reporting its last lag. A pause and a stop have alerts of their own.
      - alert: OncewardConsumerStalled
        expr: |
          max by (job, consumer) (onceward_lag_records unless on (job, instance, consumer) onceward_loop_up{loop="consume"} == 0) > 0
          unless sum by (job, consumer) (rate(onceward_deliveries_total[5m])) > 0
          unless on (job, consumer) (onceward_paused == 1 or onceward_consumer_stopped == 1)
        for: 10m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.consumer }} has records waiting, and takes none"}
      - alert: OncewardPartitionBlocked
        expr: max by (job, consumer, topic, cause) (onceward_blocked_partitions) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.consumer }} cannot read all of {{ $labels.topic }} ({{ $labels.cause }}); run onceward status"}
      - alert: OncewardConsumerPaused
        expr: max by (job, consumer) (onceward_paused) == 1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.consumer }} is paused; run onceward status"}
      - alert: OncewardOutcomeUnknown
        expr: max by (job, consumer) (onceward_reviews_open{kind="unknown"}) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "A write of {{ $labels.consumer }} may or may not have happened; run onceward reconcile"}
      - alert: OncewardRecordsLost
        expr: max by (job, consumer) (onceward_reviews_open{kind="gap"}) > 0
        labels: {severity: page}
        annotations: {summary: "{{ $labels.consumer }} may have missed records, or had them out of order; run onceward review list --kind gap"}
      - alert: OncewardLateWrite
        expr: max by (job, consumer) (onceward_reviews_open{kind="late"}) > 0
        labels: {severity: page}
        annotations: {summary: "A write of {{ $labels.consumer }} came late, or against a signal or a cancel; run onceward review list --kind late"}
      - alert: OncewardReviewsWaiting
        expr: max by (job, consumer, kind) (onceward_reviews_open{kind!~"unknown|gap|late"}) > 0
        for: 1h
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.consumer }} has {{ $labels.kind }} reviews; run onceward review list"}
      - alert: OncewardEntriesOverdue
        expr: max by (job, consumer) (onceward_entries_oldest_seconds{state!~"NEEDS_REVIEW|AWAITING"}) > 3600
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "An entry of {{ $labels.consumer }} has been unfinished for an hour"}
      - alert: OncewardDestinationDown
        expr: max by (job, consumer, step) (onceward_breaker_open) == 1
        for: 10m
        labels: {severity: page}
        annotations: {summary: "The destination of {{ $labels.consumer }}, step {{ $labels.step }}, keeps failing"}
      - alert: OncewardCheckStopped
        expr: max by (job, consumer, command, id) (onceward_job_stopped) == 1
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.command }} of {{ $labels.consumer }} used to run regularly, and has stopped; run onceward status"}
      # The wait leaves a person who runs one by hand time to mend it, and to run it again.
      - alert: OncewardCheckNotClean
        expr: max by (job, consumer, command, id) (onceward_job_findings + onceward_job_failed) > 0
        for: 1h
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.command }} of {{ $labels.consumer }} has findings, or failed; run onceward status"}
      # A replica that has yet to apply it reports 0, so the wait is also a first pass's time.
      - alert: OncewardRetentionStalled
        expr: time() - max by (job, consumer) (onceward_retention_applied_timestamp_seconds) > 3600 unless on (job, consumer) onceward_paused == 1
        for: 6h
        labels: {severity: ticket}
        annotations: {summary: "The retention of {{ $labels.consumer }} has not been applied for hours; see its log, and run onceward config check"}
      # A replica learns that the webhook is down only in its own turn, so one is enough.
      - alert: OncewardNotifierDown
        expr: min by (job) (onceward_notifier_up) == 0 unless on (job) max by (job) (onceward_database_up) == 0
        for: 15m
        labels: {severity: page}
        annotations: {summary: "Onceward cannot tell anyone what waits; see its log, and run onceward notify test and onceward status"}
