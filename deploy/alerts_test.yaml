# Tests of alerts.yaml, for `promtool test rules`. Series have a sample a minute: 1x30 is 1 until minute 30.
# Each rule needs a case that fires and one that does not, which `go test ./deploy` checks.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy system raises nothing, when busy, when idle, and through a rollout
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x60 stale}
      - {series: 'onceward_database_up{job="shop", instance="b"}', values: _x61 1x120}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="consume", consumer="charges"}', values: 1x20 0 1x38 stale}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="consume", consumer="charges"}', values: _x61 1x120}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="relay"}', values: 1x60 stale}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="relay"}', values: _x61 1x120}
      - {series: 'onceward_consumer_stopped{job="shop", instance="a", consumer="charges"}', values: 0x60 stale}
      - {series: 'onceward_consumer_stopped{job="shop", instance="b", consumer="charges"}', values: _x61 0x120}
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 5000+100x60 stale}
      - {series: 'onceward_lag_records{job="shop", instance="b", topic="orders", consumer="charges"}', values: _x61 9000-300x30 0x89}
      - {series: 'onceward_deliveries_total{job="shop", instance="a", disposition="NEW", consumer="charges"}', values: 0+500x60 stale}
      - {series: 'onceward_deliveries_total{job="shop", instance="b", disposition="NEW", consumer="charges"}', values: _x63 300+300x28 8700x89}
      - {series: 'onceward_outbox_oldest_seconds{job="shop", instance="a"}', values: 0 2 0x58 stale}
      - {series: 'onceward_outbox_refused_events{job="shop", instance="a"}', values: 0x60 stale}
      - {series: 'onceward_entries_oldest_seconds{job="shop", instance="a", state="PENDING", consumer="charges"}', values: 30x60 stale}
      - {series: 'onceward_breaker_open{job="shop", instance="a", step="send", consumer="charges"}', values: 0x10 1 1 0x47 stale}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[3h])', eval_time: 3h, exp_samples: []}

  - name: every replica dies
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x10 stale}
      - {series: 'onceward_database_up{job="shop", instance="b"}', values: 1x20 stale}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="consume", consumer="charges"}', values: 1x20 stale}
    alert_rule_test:
      - {alertname: OncewardDown, eval_time: 19m, exp_alerts: []}
      - alertname: OncewardDown
        eval_time: 25m
        exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No replica of Onceward is running, or none is scraped"}}]
      - alertname: OncewardDown
        eval_time: 2h30m
        exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No replica of Onceward is running, or none is scraped"}}]
      - alertname: OncewardDown
        eval_time: 50h
        exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No replica of Onceward is running, or none is scraped"}}]
      - {alertname: OncewardJobDown, eval_time: 2h30m, exp_alerts: []}
      - {alertname: OncewardConsumerDown, eval_time: 2h30m, exp_alerts: []}

  - name: no replica was ever scraped
    interval: 1m
    input_series: []
    alert_rule_test:
      - alertname: OncewardDown
        eval_time: 5m
        exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No replica of Onceward is running, or none is scraped"}}]

  - name: every replica of one job dies
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x10 stale}
      - {series: 'onceward_database_up{job="billing", instance="a"}', values: 1x1500}
    alert_rule_test:
      - {alertname: OncewardJobDown, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardJobDown
        eval_time: 15m
        exp_alerts: [{exp_labels: {severity: page, job: shop}, exp_annotations: {summary: "No replica of job shop is running"}}]
      - alertname: OncewardJobDown
        eval_time: 23h
        exp_alerts: [{exp_labels: {severity: page, job: shop}, exp_annotations: {summary: "No replica of job shop is running"}}]
      - {alertname: OncewardJobDown, eval_time: 25h, exp_alerts: []}
      - {alertname: OncewardDown, eval_time: 2h, exp_alerts: []}

  - name: the consumers die, and the relay of their job goes on
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x150}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="relay"}', values: 1x150}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="consume", consumer="charges"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: OncewardConsumerDown, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardConsumerDown
        eval_time: 15m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "No replica runs charges"}}]
      - alertname: OncewardConsumerDown
        eval_time: 2h30m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "No replica runs charges"}}]

  - name: a rollback to a version that reports only lag, which then dies too
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x90}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="consume", consumer="charges"}', values: 1x10 stale}
      - {series: 'onceward_lag_records{job="shop", instance="c", topic="orders", consumer="charges"}', values: _x11 0x49 stale}
    alert_rule_test:
      - {alertname: OncewardConsumerDown, eval_time: 1h, exp_alerts: []}
      - alertname: OncewardConsumerDown
        eval_time: 65m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "No replica runs charges"}}]

  - name: Kafka goes down, and the lag stays at its last 0
    interval: 1m
    input_series:
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 0x60}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="consume", consumer="charges"}', values: 1x10 0x29 1x19}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="consume", consumer="charges"}', values: 1x10 0x29 1x19}
    alert_rule_test:
      - {alertname: OncewardLoopDown, eval_time: 12m, exp_alerts: []}
      - alertname: OncewardLoopDown
        eval_time: 17m
        exp_alerts: [{exp_labels: {severity: page, loop: consume, job: shop, consumer: charges}, exp_annotations: {summary: "The consume loop of charges fails or hangs on every replica; see the log"}}]
      - {alertname: OncewardReplicaFailing, eval_time: 40m, exp_alerts: []}
      - {alertname: OncewardLoopDown, eval_time: 42m, exp_alerts: []}

  - name: the relay hangs
    interval: 1m
    input_series:
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="relay"}', values: 1x10 0x10}
    alert_rule_test:
      - alertname: OncewardLoopDown
        eval_time: 17m
        exp_alerts: [{exp_labels: {severity: page, job: shop, loop: relay}, exp_annotations: {summary: "The relay loop fails or hangs on every replica; see the log"}}]

  - name: one replica hangs and keeps its last lag, while the other has read everything
    interval: 1m
    input_series:
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 70x60}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="consume", consumer="charges"}', values: 0x60}
      - {series: 'onceward_lag_records{job="shop", instance="b", topic="orders", consumer="charges"}', values: 0x60}
      - {series: 'onceward_loop_up{job="shop", instance="b", loop="consume", consumer="charges"}', values: 1x60}
    alert_rule_test:
      - {alertname: OncewardReplicaFailing, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardReplicaFailing
        eval_time: 20m
        exp_alerts: [{exp_labels: {severity: ticket, instance: a, job: shop}, exp_annotations: {summary: "A loop fails or hangs on a, and works on other replicas; see its log"}}]
      - {alertname: OncewardLoopDown, eval_time: 1h, exp_alerts: []}
      - {alertname: OncewardConsumerStalled, eval_time: 1h, exp_alerts: []}

  - name: a gap stops one consumer
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x60}
      - {series: 'onceward_consumer_stopped{job="shop", instance="a", consumer="charges"}', values: 0x10 1x50}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="consume", consumer="charges"}', values: 1x10 stale}
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 0x10 9x19 stale}
    alert_rule_test:
      - {alertname: OncewardConsumerStopped, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardConsumerStopped
        eval_time: 11m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "charges has stopped at a gap; run onceward status"}}]
      - {alertname: OncewardConsumerStalled, eval_time: 30m, exp_alerts: []}
      - {alertname: OncewardConsumerDown, eval_time: 1h, exp_alerts: []}

  - name: PostgreSQL restarts, and later goes down
    interval: 1m
    input_series:
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1 0 1x8 0x10}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="relay"}', values: 1x10 0x10}
    alert_rule_test:
      - {alertname: OncewardLoopDown, eval_time: 20m, exp_alerts: []}
      - {alertname: OncewardDatabaseDown, eval_time: 1m, exp_alerts: []}
      - {alertname: OncewardDatabaseDown, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardDatabaseDown
        eval_time: 14m
        exp_alerts: [{exp_labels: {severity: page, instance: a, job: shop}, exp_annotations: {summary: "Onceward cannot read PostgreSQL, and takes no work"}}]

  - name: a shard's node restarts, and later goes down
    interval: 1m
    input_series:
      - {series: 'onceward_shard_up{job="shop", instance="a", shard="0"}', values: 1x20}
      - {series: 'onceward_shard_up{job="shop", instance="a", shard="1"}', values: 1 0 1x8 0x10}
      - {series: 'onceward_shard_up{job="shop", instance="b", shard="1"}', values: 1 0 1x8 0x10}
    alert_rule_test:
      - {alertname: OncewardShardDown, eval_time: 1m, exp_alerts: []}
      - {alertname: OncewardShardDown, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardShardDown
        eval_time: 14m
        exp_alerts: [{exp_labels: {severity: page, job: shop, shard: "1"}, exp_annotations: {summary: "Shard 1 is down, and the work that needs it waits; run onceward status"}}]

  - name: the outbox stops moving
    interval: 1m
    input_series:
      - {series: 'onceward_outbox_oldest_seconds{job="shop", instance="a"}', values: 20x19 60+60x20}
    alert_rule_test:
      - {alertname: OncewardOutboxStuck, eval_time: 19m, exp_alerts: []}
      - alertname: OncewardOutboxStuck
        eval_time: 31m
        exp_alerts: [{exp_labels: {severity: page, job: shop}, exp_annotations: {summary: "An event has waited over 5 minutes; see the relay's log, and onceward outbox list"}}]

  - name: the broker refuses an event
    interval: 1m
    input_series:
      - {series: 'onceward_outbox_refused_events{job="shop", instance="a"}', values: 0x10 1x10}
    alert_rule_test:
      - {alertname: OncewardEventsRefused, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardEventsRefused
        eval_time: 17m
        exp_alerts: [{exp_labels: {severity: ticket, job: shop}, exp_annotations: {summary: "The broker refused events; run onceward outbox list"}}]

  - name: a consumer is behind and moving, and then stops
    interval: 1m
    input_series:
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 5000x60}
      - {series: 'onceward_loop_up{job="shop", instance="a", loop="consume", consumer="charges"}', values: 1x60}
      - {series: 'onceward_deliveries_total{job="shop", instance="a", disposition="IGNORED", consumer="charges"}', values: 0+10x30 300x29}
    alert_rule_test:
      - {alertname: OncewardConsumerStalled, eval_time: 30m, exp_alerts: []}
      - alertname: OncewardConsumerStalled
        eval_time: 50m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "charges has records waiting, and takes none"}}]

  - name: a consumer has never taken a record, so it has no counter
    interval: 1m
    input_series:
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 0x20 1x20}
    alert_rule_test:
      - {alertname: OncewardConsumerStalled, eval_time: 20m, exp_alerts: []}
      - alertname: OncewardConsumerStalled
        eval_time: 32m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "charges has records waiting, and takes none"}}]

  - name: a partition changes its leader, and later a transaction hangs
    interval: 1m
    input_series:
      - {series: 'onceward_blocked_partitions{job="shop", instance="a", topic="orders", consumer="charges", cause="offline"}', values: 0 1 1 0x27}
      - {series: 'onceward_blocked_partitions{job="shop", instance="a", topic="orders", consumer="charges", cause="transaction"}', values: 0x10 1x20}
    alert_rule_test:
      - {alertname: OncewardPartitionBlocked, eval_time: 10m, exp_alerts: []}
      - alertname: OncewardPartitionBlocked
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: page, job: shop, consumer: charges, topic: orders, cause: transaction}
            exp_annotations: {summary: "charges cannot read all of orders (transaction); run onceward status"}

  - name: a consumer is paused, and resumed
    interval: 1m
    input_series:
      - {series: 'onceward_paused{job="shop", instance="a", consumer="charges"}', values: 1x30 stale}
      - {series: 'onceward_lag_records{job="shop", instance="a", topic="orders", consumer="charges"}', values: 9x30 0x9}
    alert_rule_test:
      - {alertname: OncewardConsumerPaused, eval_time: 4m, exp_alerts: []}
      - alertname: OncewardConsumerPaused
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "charges is paused; run onceward status"}}]
      - {alertname: OncewardConsumerStalled, eval_time: 30m, exp_alerts: []}
      - {alertname: OncewardConsumerPaused, eval_time: 32m, exp_alerts: []}

  - name: reviews of each kind open in turn
    interval: 1m
    input_series:
      - {series: 'onceward_reviews_open{job="shop", instance="a", kind="conflict", consumer="charges"}', values: 1x70 stale}
      - {series: 'onceward_reviews_open{job="shop", instance="a", kind="unknown", consumer="charges"}', values: _x20 1x180}
      - {series: 'onceward_reviews_open{job="shop", instance="a", kind="gap", consumer="charges"}', values: _x40 1x160}
      - {series: 'onceward_reviews_open{job="shop", instance="a", kind="late", consumer="charges"}', values: _x50 1x150}
    alert_rule_test:
      - {alertname: OncewardOutcomeUnknown, eval_time: 19m, exp_alerts: []}
      - alertname: OncewardOutcomeUnknown
        eval_time: 26m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "A write of charges may or may not have happened; run onceward reconcile"}}]
      - {alertname: OncewardRecordsLost, eval_time: 39m, exp_alerts: []}
      - alertname: OncewardRecordsLost
        eval_time: 40m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "charges may have missed records, or had them out of order; run onceward review list --kind gap"}}]
      - {alertname: OncewardLateWrite, eval_time: 49m, exp_alerts: []}
      - alertname: OncewardLateWrite
        eval_time: 50m
        exp_alerts: [{exp_labels: {severity: page, job: shop, consumer: charges}, exp_annotations: {summary: "A write of charges came late, or against a signal or a cancel; run onceward review list --kind late"}}]
      - {alertname: OncewardReviewsWaiting, eval_time: 59m, exp_alerts: []}
      - alertname: OncewardReviewsWaiting
        eval_time: 61m
        exp_alerts: [{exp_labels: {severity: ticket, kind: conflict, job: shop, consumer: charges}, exp_annotations: {summary: "charges has conflict reviews; run onceward review list"}}]
      - {alertname: OncewardReviewsWaiting, eval_time: 3h, exp_alerts: []}

  - name: entries wait for a person and for a signal, and later another for nobody
    interval: 1m
    input_series:
      - {series: 'onceward_entries_oldest_seconds{job="shop", instance="a", state="NEEDS_REVIEW", consumer="charges"}', values: 7200+60x120}
      - {series: 'onceward_entries_oldest_seconds{job="shop", instance="a", state="AWAITING", consumer="charges"}', values: 7200+60x120}
      - {series: 'onceward_entries_oldest_seconds{job="shop", instance="a", state="PENDING", consumer="charges"}', values: _x30 0+60x90}
    alert_rule_test:
      - {alertname: OncewardEntriesOverdue, eval_time: 90m, exp_alerts: []}
      - alertname: OncewardEntriesOverdue
        eval_time: 110m
        exp_alerts: [{exp_labels: {severity: ticket, job: shop, consumer: charges}, exp_annotations: {summary: "An entry of charges has been unfinished for an hour"}}]

  - name: a destination fails briefly, and later for good
    interval: 1m
    input_series:
      - {series: 'onceward_breaker_open{job="shop", instance="a", step="send", consumer="charges"}', values: 1x5 0x14 1x20}
    alert_rule_test:
      - {alertname: OncewardDestinationDown, eval_time: 5m, exp_alerts: []}
      - {alertname: OncewardDestinationDown, eval_time: 20m, exp_alerts: []}
      - alertname: OncewardDestinationDown
        eval_time: 32m
        exp_alerts: [{exp_labels: {severity: page, step: send, job: shop, consumer: charges}, exp_annotations: {summary: "The destination of charges, step send, keeps failing"}}]

  - name: a comparison has findings, and a verification fails and later stops
    interval: 1m
    input_series:
      - {series: 'onceward_job_findings{job="shop", instance="a", consumer="charges", command="compare", id="c"}', values: 3x70 0x130}
      - {series: 'onceward_job_failed{job="shop", instance="a", consumer="charges", command="compare", id="c"}', values: 0x200}
      - {series: 'onceward_job_findings{job="shop", instance="a", consumer="charges", command="verify", id="v"}', values: 0x200}
      - {series: 'onceward_job_failed{job="shop", instance="a", consumer="charges", command="verify", id="v"}', values: 0x79 1x120}
      - {series: 'onceward_job_stopped{job="shop", instance="a", consumer="charges", command="verify", id="v"}', values: 0x179 1x20}
    alert_rule_test:
      - {alertname: OncewardCheckNotClean, eval_time: 59m, exp_alerts: []}
      - alertname: OncewardCheckNotClean
        eval_time: 65m
        exp_alerts: [{exp_labels: {severity: ticket, job: shop, consumer: charges, command: compare, id: c}, exp_annotations: {summary: "compare of charges has findings, or failed; run onceward status"}}]
      - alertname: OncewardCheckNotClean
        eval_time: 150m
        exp_alerts: [{exp_labels: {severity: ticket, job: shop, consumer: charges, command: verify, id: v}, exp_annotations: {summary: "verify of charges has findings, or failed; run onceward status"}}]
      - {alertname: OncewardCheckStopped, eval_time: 150m, exp_alerts: []}
      - alertname: OncewardCheckStopped
        eval_time: 190m
        exp_alerts: [{exp_labels: {severity: ticket, job: shop, consumer: charges, command: verify, id: v}, exp_annotations: {summary: "verify of charges used to run regularly, and has stopped; run onceward status"}}]

  - name: retention stalls for one consumer, moves on one replica for another, and waits for a paused one
    interval: 1m
    input_series:
      - {series: 'onceward_retention_applied_timestamp_seconds{job="shop", instance="a", consumer="billing"}', values: 0+60x60 3600x440}
      - {series: 'onceward_retention_applied_timestamp_seconds{job="shop", instance="a", consumer="charges"}', values: 0x500}
      - {series: 'onceward_retention_applied_timestamp_seconds{job="shop", instance="b", consumer="charges"}', values: 0+60x500}
      - {series: 'onceward_retention_applied_timestamp_seconds{job="shop", instance="a", consumer="halted"}', values: 0x500}
      - {series: 'onceward_paused{job="shop", instance="a", consumer="halted"}', values: 1x500}
    alert_rule_test:
      - {alertname: OncewardRetentionStalled, eval_time: 475m, exp_alerts: []}
      - alertname: OncewardRetentionStalled
        eval_time: 485m
        exp_alerts: [{exp_labels: {severity: ticket, job: shop, consumer: billing}, exp_annotations: {summary: "The retention of billing has not been applied for hours; see its log, and run onceward config check"}}]

  - name: a notifier fails briefly, then on one replica for good, and then with its database
    interval: 1m
    input_series:
      - {series: 'onceward_notifier_up{job="shop", instance="a"}', values: 0x9 1x9 0x60}
      - {series: 'onceward_notifier_up{job="shop", instance="b"}', values: 1x80}
      - {series: 'onceward_database_up{job="shop", instance="a"}', values: 1x49 0x30}
    alert_rule_test:
      - {alertname: OncewardNotifierDown, eval_time: 9m, exp_alerts: []}
      - {alertname: OncewardNotifierDown, eval_time: 30m, exp_alerts: []}
      - alertname: OncewardNotifierDown
        eval_time: 36m
        exp_alerts: [{exp_labels: {severity: page, job: shop}, exp_annotations: {summary: "Onceward cannot tell anyone what waits; see its log, and run onceward notify test and onceward status"}}]
      - {alertname: OncewardNotifierDown, eval_time: 70m, exp_alerts: []}
