package engine

import (
	"context"
	"slices"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
)

func TestEachNewWayToReadIsFenced(t *testing.T) {
	decoder := func(context.Context, event.Record) ([]byte, error) { return nil, nil }
	for feature, all := range map[entry.Feature][]Settings{
		entry.FeatureTombstones: {{Tombstones: IgnoreTombstones}},
		entry.FeatureChanges:    {{Envelope: DebeziumCDC}},
		entry.FeatureDecodeKey:  {{DecodeKey: decoder}},
		entry.FeaturePattern:    {{TopicPattern: "a.*"}},
		entry.FeatureIdentity: {
			{Identity: Identity{Revision: FromOffset}},
			{Identity: Identity{Revision: FromRecordTime}},
			{Identity: Identity{Revision: "time:at"}},
			{Identity: Identity{RequestID: "key:id"}},
			{Identity: Identity{RequestID: "list:field:a/field:b"}},
			{Identity: Identity{Headers: map[string]HeaderEncoding{"*": "json"}}},
		},
	} {
		for _, s := range all {
			if got := s.features(); !slices.Equal(got, []entry.Feature{feature}) || !feature.Known() {
				t.Errorf("%+v uses %v, want %s", s, got, feature)
			}
		}
	}
	released := Settings{Envelope: Debezium, Decode: decoder, Identity: Identity{RequestID: "record_key", Revision: "none", Operation: "header:a", Type: "field:b"}}
	if got := released.features(); got != nil {
		t.Errorf("settings that the release has use %v", got)
	}
}
