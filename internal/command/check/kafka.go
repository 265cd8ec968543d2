package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/transport/kafka"
)

// brokers asks about topics and groups.
type brokers struct {
	*checker
	// driver is the configured one. Only franz can ask about rights, which are the same for both.
	driver onceward.Transport
	asker  *kafka.Transport
}

func (c *checker) checkKafka(ctx context.Context) {
	b, reached := c.reachKafka(ctx)
	if !reached {
		c.about(broker, "kafka").add(NotChecked, c.whyNot(), "the brokers, the topics and the groups")
		return
	}
	for _, of := range c.consumers {
		b.checkConsumer(ctx, of)
	}
	b.checkOutbox(ctx)
}

// kafkaSettings reads the TLS and secret files, and reports whether the settings can be used.
func (c *checker) kafkaSettings(ctx context.Context) (cfg kafka.Config, usable bool) {
	k := c.settings.Kafka
	// What is left of a faulty section might send a password without TLS.
	if c.survey.Faulty["kafka"] {
		return cfg, false
	}
	anywhere := []string{"kafka.invalid:9092"}
	usable = true
	// Each part is tried alone, so that all are reported.
	plain := k
	plain.Brokers, plain.TLS, plain.SASL = anywhere, nil, config.SASL{}
	parts := map[string]config.Kafka{"": plain, "tls": {Brokers: anywhere, TLS: k.TLS}, "sasl": {Brokers: anywhere, SASL: k.SASL}, "brokers": {Brokers: k.Brokers}}
	for _, field := range []string{"", "brokers", "tls", "sasl"} {
		if field == "brokers" && len(k.Brokers) == 0 {
			continue
		}
		part, err := parts[field].Settings()
		if err == nil && part.SASL.Token != nil {
			var token string
			if token, err = part.SASL.Token(ctx); err == nil && token == "" {
				err = errors.New("kafka.sasl.token_file is empty")
			}
		}
		if err != nil {
			usable = false
			c.about(setting, "kafka", field).add(Error, mendOf(err.Error()), "%v", err)
			continue
		}
		checkCertificate(c.about(setting, "kafka", "tls", "cert_file"), part.TLS)
	}
	cfg, err := k.Settings()
	cfg.Logger = c.program.Log
	return cfg, usable && err == nil
}

func (c *checker) reachKafka(ctx context.Context) (b brokers, reached bool) {
	cfg, usable := c.kafkaSettings(ctx)
	about := c.about(broker, "kafka", "brokers")
	// A program's own consumers may have no topics, and then need no broker.
	needed := len(c.consumers) == 0 || slices.ContainsFunc(c.consumers, func(of consumer) bool { return len(of.Topics) > 0 || of.TopicPattern != "" })
	if len(c.settings.Kafka.Brokers) == 0 && needed && !c.Offline && !c.survey.Faulty["kafka"] {
		about.add(Error, "set kafka.brokers, --brokers or ONCEWARD_BROKERS", "no Kafka brokers are set")
	}
	if !usable {
		return b, false
	}
	driver, err := c.program.Transport(c.settings.Kafka)
	if err == nil {
		err = driver.Validate()
	}
	if err != nil {
		about.add(Error, mendSetting, "%v", err)
	}
	if err != nil || c.Offline {
		return b, false
	}
	b = brokers{c, driver, kafka.New(cfg)}
	c.program.Defer(func() { _ = b.asker.Close() })
	if err = b.asker.Ping(ctx); err == nil {
		err = driver.Ping(ctx)
	}
	switch {
	case err == nil:
	case isUntrusted(err):
		c.about(broker, "kafka", "tls").add(Error, "correct kafka.tls.ca_file or server_name", "%v", err)
	case strings.Contains(err.Error(), "SASL_AUTHENTICATION_FAILED"), strings.Contains(err.Error(), "UNSUPPORTED_SASL_MECHANISM"):
		c.about(broker, "kafka", "sasl").add(Error, "correct the settings under kafka.sasl", "%v", err)
	default:
		about.add(Failed, "check again when a broker answers; one that hangs up may want other tls or sasl settings", "%v", err)
	}
	return b, err == nil
}

func (b brokers) checkConsumer(ctx context.Context, of consumer) {
	if of.ready != nil {
		b.checkWritten(ctx, b.aboutConsumer(topic, of, "handler", "topic"), of.ready.Topic)
		b.checkWritten(ctx, b.aboutConsumer(topic, of, "handler", "finish", "topic"), of.ready.Finish.Topic)
	}
	selection, err := offsets.Select(of.Topics, of.FormerTopics, of.TopicPattern)
	if err != nil || selection.Empty() || of.group() == "" {
		return // A fault in these is reported with the settings.
	}
	before := b.report.Count(Error) + b.report.Count(Failed)
	for i, name := range of.Topics {
		about := b.aboutConsumer(topic, of, "topics")
		about.at = about.at.Item(i)
		b.checkRead(ctx, about, of, name)
	}
	if of.TopicPattern != "" {
		b.checkPattern(ctx, of, selection)
	}
	b.checkGroup(ctx, of)
	about := b.aboutConsumer(group, of, "start")
	if !b.readable || of.inbox == nil || b.report.Count(Error)+b.report.Count(Failed) > before {
		about.add(NotChecked, mendAbove, "whether the group's offsets fit the ledger, and where the consumer would start")
		if of.Retention.Keys > 0 {
			b.aboutRetention(topic, of).add(NotChecked, mendAbove, "whether retention.keys is beyond what can be read again")
		}
		return
	}
	switch _, err := (*engine.Consumer)(of.inbox).Offsets(b.driver).Extents(ctx); {
	case errors.Is(err, store.ErrLost):
		about.add(Error, "docs/runbook.md says what to do after a restore", "%v", err)
	case offsets.CannotStart(err):
		about.add(Error, "correct start or group; docs/adopting.md says how to take a group over, and docs/runbook.md what to do after a restore", "%v", err)
	case err != nil:
		about.add(Failed, mendServer, "where the consumer would start could not be checked: %v", err)
	}
	b.checkHorizon(ctx, of)
}

// checkHorizon finds a retention.keys that a run would refuse. The grants have been checked already.
func (b brokers) checkHorizon(ctx context.Context, of consumer) {
	if of.Retention.Keys == 0 {
		return
	}
	about := b.aboutRetention(topic, of)
	switch err := (*engine.Consumer)(of.inbox).CheckRetention(ctx, b.driver, b.settings.Relay.KeepPublished); {
	case errors.Is(err, offsets.ErrShortHorizon):
		about.add(Error, "raise retention.keys or leave it out, or have the topic and the published log keep less", "%v", err)
	case err != nil && !errors.Is(err, store.ErrLacksGrant):
		about.add(Failed, mendServer, "retention.keys could not be checked: %v", err)
	}
}

func (b brokers) checkPattern(ctx context.Context, of consumer, selection offsets.Selection) {
	about := b.aboutConsumer(topic, of, "topic_pattern")
	all, err := b.asker.Topics(ctx)
	if err != nil {
		about.add(Failed, mendServer, "the topics could not be listed: %v", err)
		return
	}
	selection.Named = nil
	matches := selection.Among(all)
	if len(matches) == 0 {
		about.add(Error, "create a topic, grant Describe on it, or correct the pattern, which must match a whole name", "the pattern matches no topic")
	}
	for _, name := range matches {
		if !slices.Contains(of.Topics, name) {
			b.checkRead(ctx, about, of, name)
		}
	}
	about.add(NotChecked, "grant Read and Describe by prefix", "topics that match the pattern, and that this client may not describe; Kafka gives no sign of them")
}

func (b brokers) checkRead(ctx context.Context, about subject, of consumer, name string) {
	rights, err := b.asker.TopicRights(ctx, name)
	if rights.Missing {
		about.add(Error, "create the topic, or correct its name", "topic %s does not exist, and the consumer would wait for it", name)
		return
	}
	if !judge(about, "topic "+name, "Read", rights, rights.Read, err) || of.Tombstones != "" || of.Envelope == engine.DebeziumCDC {
		return
	}
	switch compacted, err := b.asker.Compacted(ctx, name); {
	case err != nil:
		about.add(NotChecked, "grant DescribeConfigs on the topic", "whether topic %s is compacted", name)
	case compacted:
		about.add(Warning, "give each piece of work a record key of its own, or use a topic that is not compacted",
			"topic %s is compacted, which can remove work before it is read", name)
	}
}

func (b brokers) checkWritten(ctx context.Context, about subject, name string) {
	if name == "" {
		return
	}
	rights, err := b.asker.TopicRights(ctx, name)
	if !rights.Missing {
		judge(about, "topic "+name, "Write", rights, rights.Write, err)
		return
	}
	if creates, _ := b.asker.CreatesTopics(ctx); creates {
		about.add(Warning, "create the topic, or see that the client has the Create ACL", "topic %s does not exist, and the broker would make it with its defaults", name)
		return
	}
	about.add(Error, "create the topic, or correct its name", "topic %s does not exist, and the broker does not say that it would make it", name)
}

func (b brokers) checkGroup(ctx context.Context, of consumer) {
	rights, err := b.asker.GroupRights(ctx, of.group())
	judge(b.aboutConsumer(group, of, "group"), "group "+of.group(), "Read", rights, rights.Read || of.RecoveryOnly && rights.Describe, err)
}

// judge reports whether the client may be allowed an operation.
func judge(about subject, resource, operation string, rights kafka.Rights, allowed bool, err error) bool {
	mend := "grant the client " + operation + " and Describe on " + resource
	switch {
	case err != nil:
		about.add(Failed, mendServer, "%s could not be checked: %v", resource, err)
		return false
	case !rights.Known:
		about.add(NotChecked, mend+", if it lacks them", "the %s ACL on %s, since the broker does not say", operation, resource)
	case !allowed:
		about.add(Error, mend, "the client lacks the %s ACL on %s", operation, resource)
		return false
	}
	return true
}

// checkOutbox learns the producers' topics from what waits to be sent, since no setting names them.
func (b brokers) checkOutbox(ctx context.Context) {
	about := b.about(topic)
	about.add(NotChecked, "after the first events, run `onceward status`", "the topics that producers will enqueue for, beyond those of the oldest events in the outbox")
	if !b.readable {
		return
	}
	var names []string
	err := pg.Within(ctx, b.pool, pg.Patience, func(ctx context.Context) (err error) {
		rows, _ := b.pool.Query(ctx, b.schema().SQL(`SELECT DISTINCT topic FROM (SELECT topic FROM onceward.outbox ORDER BY id LIMIT 10000) o ORDER BY 1`))
		names, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	if err != nil {
		about.add(Failed, mendServer, "the outbox could not be read: %v", err)
	}
	for _, name := range names {
		b.checkWritten(ctx, about, name)
	}
}
