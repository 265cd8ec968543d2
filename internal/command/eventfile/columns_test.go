package eventfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/command/eventfile"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAFilesOwnColumnsAreMapped(t *testing.T) {
	read := func(file string, more ...string) (string, error) {
		var o eventfile.Options
		for _, mapping := range append([]string{"request_id=Order No", "Revision=Ver"}, more...) {
			if err := o.MapColumn(mapping); err != nil {
				return "", err
			}
		}
		var got string
		for line, err := range o.Read(strings.NewReader(file), event.Event{}) {
			if err != nil {
				return "", err
			}
			got += fmt.Sprintf("%s %d %s", line.Event.RequestID, line.Event.Revision, line.Event.Payload)
		}
		return got, nil
	}
	for file, want := range map[string]string{
		"Orders\nORDER  NO;Ver;Net Total\n007;2;1,50\n": `007 2 {"request_id":"007","revision":"2","net_total":"1,50"}`,
		`[{"Order No": "A", "Ver": 3, "n": 1.50}]`:      `A 3 {"request_id":"A","revision":3,"n":1.50}`,
	} {
		got, err := read(file)
		Must(t, err)
		Equal(t, got, want)
	}
	for file, want := range map[string]string{
		"Order,Ver\nA,1\n":                               `--column calls it "Order No"`,
		"Order No,Version\nA,1\n":                        `line 1: --column reads revision from "Ver", and the header has no such column; it has "Order No", "Version"`,
		"Order No,Ver,Request ID\nA,1,B\n":               `the file has "Request ID" too`,
		"{\"Order No\":1,\"Ver\":1}\n{\"Order No\":2}\n": `line 2: --column reads revision from "Ver", and the object has no such field`,
		`{"Order No":1,"Ver":1,"request_id":2}`:          `the file has "request_id" too`,
		`{"Order No":1,"Ver":`:                           "not one whole JSON object",
	} {
		_, err := read(file)
		Fails(t, err, want)
	}
	got, err := read("Order No,Ver,Request ID\nA,1,B\n", "trace=Request ID")
	Must(t, err)
	Equal(t, got, `A 1 {"request_id":"A","revision":"1","trace":"B"}`)
	for mapping, want := range map[string]string{"request_id": "FIELD=HEADING", "request_id=Ref": "already read from", "operation=ver": "already read as revision"} {
		_, err := read("", mapping)
		Fails(t, err, want)
	}
}

func TestAReversedMappingIsCalledThat(t *testing.T) {
	for _, file := range []string{"Auftrag Nr;Rev\nA;1\n", `{"Auftrag Nr":"A"}`} {
		var o eventfile.Options
		Must(t, o.MapColumn("Auftrag Nr=request_id"))
		var failure error
		for _, err := range o.Read(strings.NewReader(file), event.Event{}) {
			failure = err
		}
		Fails(t, failure, `looks reversed, so try "request_id=Auftrag Nr"`)
	}
}
