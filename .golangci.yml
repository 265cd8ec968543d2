version: "2"

run:
  build-tags: [kcat, apachekafka, postgrestools, python, install, released, debezium, prometheus, scale, slow, citus]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/onceward/onceward]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    rules:
      - {linters: [forbidigo], path-except: ^internal/entry/}
      # Two modules share these helpers through a link, and each uses only some of them.
      - {linters: [unused, unparam], path: '^console/(browsertest/)?helpers_test.go'}
  settings:
    forbidigo:
      forbid: [{pattern: '^time\.(Now|Since|Until|After|Sleep|New)', msg: a rule takes the time from its snapshot}]
    errcheck:
      exclude-functions:
        # It always returns nil.
        - (*github.com/onceward/onceward/transport/kafka.Transport).Close
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowed-packages: [github.com/onceward/onceward/internal/rig/testenv]}]
    staticcheck:
      dot-import-whitelist: [github.com/onceward/onceward/internal/rig/testenv]

    # Which of the packages in docs/architecture.md may import which. A rule denies all of this module except what it allows.
    depguard:
      rules:
        kafka-clients:
          files: [$all, "!$test", "!**/transport/**", "!**/internal/rig/**", "!${base-path}/bench/**", "!${base-path}/chaos/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/twmb/franz-go, desc: only transport knows a broker client}
            - {pkg: github.com/IBM/sarama, desc: only transport knows a broker client}
            - {pkg: github.com/ThreeDotsLabs, desc: only transport knows a broker client}
        test-code:
          files: [$all, "!$test", "!**/internal/rig/testenv/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/onceward/onceward/oncewardtest, desc: only for tests}
            - {pkg: github.com/testcontainers, desc: only for tests}
            - {pkg: github.com/onceward/onceward/internal/rig/testenv, desc: only for tests}
        vocabulary:
          files: ["${base-path}/event/*.go", "${base-path}/retry/*.go", "!$test"]
          list-mode: lax
          deny: &module [{pkg: github.com/onceward/onceward, desc: it is outside this layer}]
        base:
          files: ["${base-path}/internal/base/*/*.go", "${base-path}/migrations/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
        # The rules are pure, so they may import only what computes. The forbidigo linter keeps the clock out.
        entry:
          files: ["${base-path}/internal/entry/*.go", "!$test"]
          list-mode: strict
          allow: [cmp$, crypto/sha256$, encoding/base64$, encoding/hex$, errors$, fmt$, iter$, math$, slices$, strconv$, strings$, time$,
            github.com/onceward/onceward/event$, github.com/onceward/onceward/retry$, github.com/onceward/onceward/internal/base/canon$,
            github.com/onceward/onceward/internal/base/partition$, github.com/onceward/onceward/internal/base/text$, github.com/onceward/onceward/internal/base/wire$]
        outbox-and-ledger:
          files: ["${base-path}/outbox/*.go", "${base-path}/ledger/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
        relay:
          files: ["${base-path}/relay/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/outbox$
        store:
          files: ["${base-path}/internal/store/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/ledger$
        offsets:
          files: ["${base-path}/internal/offsets/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/internal/store$
        engine:
          files: ["${base-path}/internal/engine/*.go", "${base-path}/internal/engine/*/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/internal/store$
            - github.com/onceward/onceward/internal/offsets$
            - github.com/onceward/onceward/internal/engine/gate$
        admin:
          files: ["${base-path}/internal/admin/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/internal/store$
            - github.com/onceward/onceward/internal/engine$
        inbox:
          files: ["${base-path}/inbox/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/internal/offsets$
            - github.com/onceward/onceward/internal/engine$
        recovery:
          files: ["${base-path}/recovery/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/internal/store$
            - github.com/onceward/onceward/internal/engine
            - github.com/onceward/onceward/internal/admin$
            - github.com/onceward/onceward/inbox$
        replay:
          files: ["${base-path}/replay/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/internal/engine$
            - github.com/onceward/onceward/inbox$
        handlers:
          files: ["${base-path}/handlers/*/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/inbox$
            - github.com/onceward/onceward/outbox$
            - github.com/onceward/onceward/recovery$
            - github.com/onceward/onceward/internal/usersql$
        schemaregistry:
          files: ["${base-path}/schemaregistry/*.go", "${base-path}/schemaregistry/internal/*/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/schemaregistry/internal/
        transport:
          files: ["${base-path}/transport/*/*.go", "${base-path}/transport/internal/*/*.go", "!**/transport/wmbridge/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/relay$
            - github.com/onceward/onceward/inbox$
            - github.com/onceward/onceward/transport$
            - github.com/onceward/onceward/transport/internal/
        sqltx:
          files: ["${base-path}/sqltx/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/inbox$
            - github.com/onceward/onceward/retry$
        wmbridge:
          files: ["${base-path}/transport/wmbridge/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/onceward/onceward, desc: it is outside this layer}
            - {pkg: github.com/IBM/sarama, desc: users of other Pub/Subs link no Kafka client}
            - {pkg: github.com/twmb/franz-go, desc: users of other Pub/Subs link no Kafka client}
            - {pkg: github.com/ThreeDotsLabs/watermill-kafka, desc: users of other Pub/Subs link no Kafka client}
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/outbox$
            - github.com/onceward/onceward/relay$
            - github.com/onceward/onceward/inbox$
            - github.com/onceward/onceward/sqltx$
            - github.com/onceward/onceward/internal/engine$
        idempotency:
          files: ["${base-path}/idempotency/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/inbox$
        # What the operating commands import, every service that mounts them links.
        operating-commands:
          files: ["${base-path}/internal/command/program/*.go", "${base-path}/cli/ops/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/onceward/onceward/cli, desc: &heavy it is heavy and belongs in package cli}
            - {pkg: github.com/onceward/onceward/compare, desc: *heavy}
            - {pkg: github.com/onceward/onceward/console, desc: *heavy}
            - {pkg: github.com/onceward/onceward/notify, desc: *heavy}
            - {pkg: github.com/onceward/onceward/schemaregistry, desc: *heavy}
            - {pkg: github.com/onceward/onceward/transport/watermill, desc: *heavy}
            - {pkg: github.com/onceward/onceward/internal/command/demo, desc: *heavy}
            - {pkg: github.com/onceward/onceward/internal/command/eventfile, desc: *heavy}
            - {pkg: github.com/onceward/onceward/internal/rig, desc: *heavy}
            - {pkg: go.opentelemetry.io/otel/exporters, desc: *heavy}
            - {pkg: go.opentelemetry.io/otel/sdk, desc: *heavy}
        root:
          files: ["${base-path}/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/onceward/onceward/event$
            - github.com/onceward/onceward/retry$
            - github.com/onceward/onceward/internal/base/
            - github.com/onceward/onceward/outbox$
            - github.com/onceward/onceward/relay$
            - github.com/onceward/onceward/ledger$
            - github.com/onceward/onceward/inbox$
            - github.com/onceward/onceward/recovery$
            - github.com/onceward/onceward/replay$
            - github.com/onceward/onceward/internal/entry$
            - github.com/onceward/onceward/internal/store$
            - github.com/onceward/onceward/internal/offsets$
            - github.com/onceward/onceward/internal/engine$
            - github.com/onceward/onceward/internal/admin$
            - github.com/onceward/onceward/internal/jobs$
