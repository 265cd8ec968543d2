package config_test

import (
	"fmt"
	"testing"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/command/config"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func parseIdentity(text string) (inbox.Identity, error) {
	file, err := config.Parse([]byte("consumers:\n- {name: c, topics: t, operation: op, handler: {type: reviewqueue}, identity: {" + text + "}}"))
	if err != nil {
		return inbox.Identity{}, err
	}
	return file.Consumers[0].Settings().Identity, nil
}

func TestAnIdentityIsTheSameInTheFileAndInGo(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]inbox.Identity{
		`request_id: ""`:                            {},
		`request_id: ["field:id"]`:                  {RequestID: inbox.FromField("id")},
		`request_id: "key:id", revision: offset`:    {RequestID: inbox.FromKeyField("id"), Revision: inbox.FromOffset},
		`revision: record_time, headers: json`:      {Revision: inbox.FromRecordTime, Headers: map[string]inbox.HeaderEncoding{"*": inbox.JSONHeader}},
		`revision: "time:at", headers: {id: uuid}`:  {Revision: inbox.FromTime("at"), Headers: map[string]inbox.HeaderEncoding{"id": inbox.UUIDHeader}},
		`request_id: ["header:tenant", "field:id"]`: {RequestID: inbox.FromAll(inbox.FromHeader("tenant"), inbox.FromField("id"))},
	} {
		got, err := parseIdentity(text)
		Must(t, err)
		Equal(t, got, want)
	}
}

func TestABadIdentityIsNamed(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`request_id: []`:                     "identity request_id: the list is empty",
		`request_id: [null]`:                 "has an empty item",
		`request_id: ["field:a", id]`:        `identity request_id: "id" is not one of`,
		`request_id: ["field:a", "field:a"]`: `the list has "field:a" twice`,
		`request_id: [field: a]`:             "an item of request_id must be a single value",
		`request_id: "key:"`:                 `identity request_id: "key:" has an empty part`,
		`request_id: offset`:                 `identity request_id: "offset" is not one of`,
		`request_id: "time:at"`:              `identity request_id: "time:at" is not one of`,
		`revision: "time:a..b"`:              `identity revision: "time:a..b" has an empty part`,
		`revision: timestamp`:                `"timestamp" is not one of header:NAME, field:PATH, offset, record_time, none, key:PATH, time:PATH`,
		`revision: ["field:a", "field:b"]`:   "revision must be a single value",
		`headers: spring`:                    `identity headers: "spring" is not one of text, json`,
		`headers: int64`:                     "int64 cannot be the encoding of all headers",
		`headers: {Ce_Revision: int64}`:      `nothing is read from a header named "Ce_Revision"`,
		`headers: {ce_revision: hex}`:        "the revision is a number, so header ce_revision cannot be hex",
		`headers: [json]`:                    "headers must be a set of names and values",
	} {
		_, err := parseIdentity(text)
		Contains(t, fmt.Sprint(err), want)
	}
}
