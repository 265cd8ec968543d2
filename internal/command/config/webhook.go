package config

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// Webhook has the settings of a handler of that type.
type Webhook struct {
	URL               string              `yaml:"url" for:"webhook"`
	Method            string              `yaml:"method" for:"webhook"`
	TombstoneMethod   string              `yaml:"tombstone_method" for:"webhook"`
	SucceededIf       ReplyFields         `yaml:"succeeded_if" for:"webhook"`
	RejectedIf        ReplyFields         `yaml:"rejected_if" for:"webhook"`
	LookupSucceededIf ReplyFields         `yaml:"lookup_succeeded_if" for:"webhook"`
	LookupURL         string              `yaml:"lookup_url" for:"webhook"`
	LookupList        string              `yaml:"lookup_list" for:"webhook"`
	LookupMatch       map[string]string   `yaml:"lookup_match" for:"webhook"`
	Headers           map[string]Followed `yaml:"headers" for:"webhook"`
	Secret            []Followed          `yaml:"secret" for:"webhook"`
	QuoteKey          bool                `yaml:"quote_key" for:"webhook"`
	DestinationField  string              `yaml:"destination_field" for:"webhook"`
	StrictLookup      bool                `yaml:"strict_lookup" for:"webhook"`
	MaxReplyBytes     int64               `yaml:"max_reply_bytes" for:"webhook"`
	Rejected          []int               `yaml:"rejected" for:"webhook"`
	Statuses          map[int]string      `yaml:"statuses" for:"webhook"`
	RepeatSafety      string              `yaml:"repeat_safety" for:"webhook"`
	Remembers         time.Duration       `yaml:"remembers" for:"webhook"`
	Risk              string              `yaml:"risk" for:"webhook"`
	Timeout           time.Duration       `yaml:"timeout" for:"webhook"`
	Settle            time.Duration       `yaml:"settle" for:"webhook"`
	Authoritative     bool                `yaml:"authoritative" for:"webhook"`
	Verify            bool                `yaml:"verify" for:"webhook"`
	Scope             string              `yaml:"scope" for:"webhook"`
	HashKeys          bool                `yaml:"hash_keys" for:"webhook"`
	Deadline          time.Duration       `yaml:"deadline" for:"webhook"`
	Lease             time.Duration       `yaml:"lease" for:"webhook"`
	Limits            Limits              `yaml:"limits" for:"webhook"`
	Finish            Finish              `yaml:"finish" for:"webhook"`
}

// Limits is [retry.Limits].
type Limits struct {
	Concurrency int           `yaml:"concurrency"`
	RetryShare  float64       `yaml:"retry_share"`
	Failures    int           `yaml:"failures"`
	Cooldown    time.Duration `yaml:"cooldown"`
}

func (h Handler) webhook(consumer inbox.Consumer) (recovery.Effect, error) {
	statuses := map[int]webhook.Meaning{}
	for status, meaning := range h.Statuses {
		statuses[status] = webhook.Meaning(meaning)
	}
	for _, status := range h.Rejected {
		if _, twice := h.Statuses[status]; twice {
			return recovery.Effect{}, fmt.Errorf("status %d is in both rejected and statuses; keep it in one", status)
		}
		statuses[status] = webhook.Rejected
	}
	headers, secretHeaders := h.headers()
	step, err := webhook.New(webhook.Config{
		URL: h.URL, Method: h.Method, LookupURL: h.LookupURL, Headers: headers, SecretHeaders: secretHeaders, Secrets: h.secrets(), QuoteKey: h.QuoteKey,
		SucceededIf: h.SucceededIf.settings(), RejectedIf: h.RejectedIf.settings(), LookupSucceededIf: h.LookupSucceededIf.settings(),
		TombstoneMethod: h.TombstoneMethod, LookupList: h.LookupList, LookupMatch: maps.Clone(h.LookupMatch),
		DestinationField: h.DestinationField, StrictLookup: h.StrictLookup, Statuses: statuses, Client: &webhook.Client{MaxReplyBytes: h.MaxReplyBytes},
	})
	if err != nil {
		return recovery.Effect{}, err
	}
	step.RepeatSafety, step.Risk = retry.Safety(strings.ToUpper(h.RepeatSafety)), retry.Risk(strings.ToUpper(h.Risk))
	step.Remembers, step.Settle, step.Authoritative, step.Verify = h.Remembers, h.Settle, h.Authoritative, h.Verify
	step.Dependency = recovery.NewDependency(retry.Limits(h.Limits))
	if h.Timeout != 0 {
		step.Retry = new(consumer.Retry)
		step.Retry.Timeout = h.Timeout
	}
	effect := recovery.Effect{Steps: []recovery.Step{step}, Scope: h.Scope, HashKeys: h.HashKeys, Deadline: h.Deadline, Lease: h.Lease}
	return effect, effect.Validate(consumer)
}

func (w Webhook) headers() (fixed map[string]string, followed map[string]webhook.Source) {
	fixed, followed = map[string]string{}, map[string]webhook.Source{}
	for name, value := range w.Headers {
		if len(value.files) == 0 {
			fixed[name] = value.rest
		} else {
			followed[name] = value.source()
		}
	}
	return fixed, followed
}

// secrets leaves out an empty one, so that "${OLD_SECRET:-}" can stay in the list between rotations.
func (w Webhook) secrets() (sources []webhook.Source) {
	for _, secret := range w.Secret {
		if len(secret.files) > 0 || secret.rest != "" {
			sources = append(sources, secret.source())
		}
	}
	return sources
}
