package inbox_test

import (
	"testing"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestHintsLeadToAKeyWithASchemaAndToOffsets(t *testing.T) {
	t.Parallel()
	decoding := newRig(t, func(c *inbox.Consumer) { c.DecodeKey = unframeKey })
	Contains(t, decoding.send(withKey("\x00\x00\x00\x00\x07\x02A", `{}`))[0].Reason, "the record key has a schema", "key:PATH")
	keyed := newRig(t, func(c *inbox.Consumer) { c.Identity.RequestID, c.Revision = inbox.FromRecordKey, nil })
	Contains(t, keyed.send(withKey("A", `{}`))[0].Reason, `"offset" if each key's newest record wins`)
}
