package wmbridge_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/transport/wmbridge"
)

// receive gives the messages to a new router with one handler, and returns the audit trail.
func receive(t *testing.T, db *DB, cfg wmbridge.Config, handler message.NoPublishHandlerFunc, messages ...*message.Message) []string {
	t.Helper()
	in, router := make(feed), newRouter(t, db.Pool, cfg)
	router.AddConsumerHandler("h", "in", in, handler)
	run(t, router)
	for _, msg := range messages {
		Equal(t, in.acks(t, msg), true)
	}
	return db.Strings("SELECT concat(request_id, '|', revision, '|', operation, ' ', disposition) FROM onceward.deliveries ORDER BY id")
}

func adjusted(adjust func(*inbox.Consumer)) wmbridge.Config {
	return wmbridge.Config{Consumer: func(_ string, c *inbox.Consumer) { adjust(c) }}
}

func TestTwoCQRSEventsAboutOneRequestAreNoDuplicates(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		adjust func(*inbox.Consumer)
		want   []string
	}{
		"by default":        {func(*inbox.Consumer) {}, []string{"R|0|handle NEW", "R|0|handle IDENTITY_CONFLICT"}},
		"name as operation": {func(c *inbox.Consumer) { c.Identity.Operation = inbox.FromType }, []string{"R|0|Opened NEW", "R|0|Closed NEW"}},
		"by UUID":           {func(c *inbox.Consumer) { c.Identity.RequestID = inbox.FromEventID }, []string{"u1|0|handle NEW", "u2|0|handle NEW"}},
	} {
		t.Run(name, func(t *testing.T) {
			db := database(t)
			Equal(t, receive(t, db, adjusted(c.adjust), func(msg *message.Message) error { return write(msg.Context(), fmt.Sprint(msg.Metadata)) },
				newMessage("u1", `{"request_id":"R"}`, "name", "Opened"), newMessage("u2", `{"request_id":"R"}`, "name", "Closed")), c.want)
			Equal(t, effects(db)[0], "map[name:Opened]")
		})
	}
}

func TestAStructuredCloudEventKeepsTheKeyInItsData(t *testing.T) {
	structured := func(uuid, data string) *message.Message {
		return newMessage(uuid, `{"specversion":"1.0","id":"e","data":`+data+`}`, event.HeaderContentType, "application/cloudevents+json")
	}
	Equal(t, receive(t, database(t), wmbridge.Config{}, writeKey, structured("u1", `{"request_id":"R"}`), structured("u2", `{}`)),
		[]string{"R|0|handle NEW", "u2|0|handle NEW"})
}

func TestMessagesWithOneRecordKeyWaitForOneThatFailed(t *testing.T) {
	t.Parallel()
	db, cfg := UnshardedDatabase(t, createEffects), adjusted(func(c *inbox.Consumer) { c.OrderBy = inbox.ByRecordKey })
	cfg.RecordKey = func(msg *message.Message) []byte { return []byte(msg.Metadata.Get("account")) }
	receive(t, db, cfg, func(msg *message.Message) error {
		if msg.UUID == "u1" {
			return errors.New("not now")
		}
		return writeKey(msg)
	}, newMessage("u1", "{}", "account", "x"), newMessage("u2", "{}", "account", "x"), newMessage("u3", "{}", "account", "y"))
	Equal(t, effects(db), []string{"h u3|0|handle"})
}

func TestAMisspeltExceptionIsWarnedOf(t *testing.T) {
	db := database(t)
	log, logged := Log(t)
	receive(t, db, wmbridge.Config{Except: []string{"h", "mial"}, Logger: log}, writeKey)
	Equal(t, strings.Count(logged.String(), "Except names no handler"), 1)
}
