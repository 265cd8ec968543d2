database_url: {{.DatabaseURL}}
kafka:
  brokers: [{{.Brokers}}]
  driver: {{.Driver}}
  client_id: {{.Name}}
  session_timeout: 3s
{{- if .Released}}
version: released
relay: {lease: 2s}
{{- else}}
{{- with .Rig.Shards}}
shards: {{.}}
{{- end}}
stall_after: 100ms
relay: {lease: 2s, keep_published: {{if .Forgetful}}1s{{else}}1d{{end}}}
{{- end}}
consumers:
{{- range .SQL}}
  - name: {{.}}
    topics: [{{.}}]
    {{- if eq . "refunds"}}
    retention: {payloads: 2s{{if $.Forgetful}}, keys: 1s{{end}}}
    {{- end}}
    retry: {waits: [100ms, 300ms, 1s], attempts: 8, timeout: 2s}
    handler:
      type: sql
      statement: >-
        INSERT INTO effects (consumer, request_id, revision, event_id, cents)
        VALUES ('{{.}}', @request_id, @revision, @event_id, (@payload::jsonb ->> 'cents')::bigint)
        RETURNING id::text
      lookup: SELECT FROM effects WHERE consumer = '{{.}}' AND request_id = @request_id AND revision = @revision
{{- end}}
{{- range .Webhooks}}
  - name: {{.}}
    topics: [{{.}}]
    {{- if ($.Rig.Traits .).ByRecordKey}}
    order_by: record_key
    {{- end}}
    {{- if $.HoldOnFailover}}
    hold_on_failover: true
    {{- end}}
    retry: {waits: [100ms, 300ms, 1s], attempts: 8, timeout: 2s}
    handler:
      type: webhook
      url: {{$.Rig.DestinationURL}}/{{.}}
      lookup_url: {{$.Rig.DestinationURL}}/{{.}}/{key}
      headers: {Caller: {{$.Name}}}
      repeat_safety: non_idempotent
      lease: 3s
      limits: {cooldown: 1s}
      {{- if ($.Rig.Traits .).Authoritative}}
      authoritative: true
      secret: only-for-the-date
      settle: {{$.Settle}}
      {{- else}}
      settle: 3s
      {{- end}}
{{- end}}
