package cli_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAStatementIsComparedAndSettlesALostReply(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		if p.Write(); strings.Contains(p.Key, "|lost|") {
			p.HangUp()
		}
	})
	s := newSite(t, "franz", "handler:\n  type: webhook\n  settle: 1ns\n  scope: shop\n  url: "+dest.URL)
	s.pipe("Order No,Ver,Cents\nfine,1,1050\nlost,1,200\nmissing,1,300\nshort,1,400\nreused,1,500\nreused,1,600\n",
		"emit", "--topic", s.topic, "--column", "request_id=Order No", "--column", "revision=Ver")
	s.ok("run", "--drain")
	file := WriteFile(t, "Payments\nType;Ref;Gross;Id\nPaid;fine;10,50;ch_1\nPaid;lost;2,00;ch_2\nPaid;short;3,00;ch_3\nPaid;reused;6,00;ch_4\nPaid;=A1;-7,00;ch_5\nFee;;0,30;\n")
	command := []string{"compare", "--consumer", "desk", file, "--match", "request_id=Ref", "--amount", "field:cents/100=Gross", "--where", "Type=Paid"}
	compare := func(more ...string) outcome { return s.run("", slices.Concat(command, more)...) }

	got := compare("--json")
	Equal(t, got.code, 3)
	Contains(t, got.stdout, `"kind":"differs","match":"short","key":"short|1|queue_review","state":"SUCCEEDED","field":"amount","ours":"4.00","theirs":"3.00"`,
		fmt.Sprintf(`"file":%q,"line":5`, file), `"mend":"onceward review succeeded 2 --destination`, `"mend":"onceward review accept 1 --confirm-new-call --note`, "calls again", "with --settle", `"mend":"onceward trace -- '=A1'"`,
		`"mend":"onceward ledger redo --consumer desk --confirm-new-call --note '…' -- 'missing|1|queue_review'"`,
		`{"counts":{"differs":2,"doubled":0,"not_checked":0,"only_in_ledger":1,"only_in_statement":1,"unrecorded":1},"matched":1,`,
		`"left_out":1`, `"ours":{"count":4,"amount":"22.50"`, `"theirs":{"count":5,"amount":"14.50"`, `"excess":"-8.00"}`)
	Contains(t, compare().stdout, "only_in_ledger", "theirs less ours", "1 matched, 0 only just outside the period, 5 findings.")

	Contains(t, compare(WriteFile(t, "Type;Ref;Gross\nPaid;lost;2,00\n")).stdout, "decide its open review 2")

	got = compare("--csv")
	sheet, err := csv.NewReader(strings.NewReader(got.stdout)).ReadAll()
	Must(t, err)
	Equal(t, [][]string{sheet[0][:7], sheet[1][:7]}, [][]string{{"kind", "match", "key", "state", "field", "ours", "theirs"}, {"only_in_statement", "'=A1", "", "", "", "", "-7.00"}})
	Equal(t, len(sheet), 6)
	Contains(t, got.stderr, "22.50", "14.50")

	Contains(t, compare("--settle", "--dry-run").stdout, "Would settle 1 unknown write.")
	Contains(t, compare("--settle", "--destination", "Id", "--by", "ann", "--note", "October").stdout, "Settled 1 unknown write.")
	Contains(t, strings.Join(s.standings(), "\n"), "lost RECORDED SUCCEEDED ch_2")
	Equal(t, s.Strings("SELECT resolution || ' ' || decided_by FROM onceward.reviews WHERE kind = 'unknown'"), []string{"succeeded ann"})

	// Pruning takes the outside keys, and the configuration gives them back.
	s.ok("review", "dismiss", "1", "--note", "x")
	s.Do("UPDATE onceward.entries SET payload = NULL, progress = NULL, removed = 'pruned'")
	keys := "key\n"
	for _, post := range dest.Posts() {
		keys += post.Key + "\n"
	}
	Contains(t, s.pipe(keys, "compare", "--consumer", "desk", "-", "--match", "outside_key=key"), "5 matched")
	Contains(t, s.pipe(keys, "compare", "--consumer", "desk", "-", "--match", "outside_key=key", "--until", "1d"), "Only just outside the period:", "5 only just outside")

	compare("--zone", "Mars").fails(t, 2, "--zone must be")
	compare("--currency", "").fails(t, 2, "--currency is empty")
	compare("--where", "Kind=x").fails(t, 2, file+", line 2", `no header has "Kind"`)
	s.run("", "compare", "--consumer", "dusk", file, "--match", "key=Ref").fails(t, 2, "there are desk")

	s.pipe(`{"Order": "old", "Invoice": "INV-9", "revision": 1}`, "ledger", "import", "--consumer", "desk", "--column", "request_id=Order", "--column", "destination=Invoice")
	Contains(t, strings.Join(s.standings(), "\n"), "old RECORDED SUCCEEDED INV-9")
}

func TestALookupThatFindsAnotherAmountGoesToReview(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost((*Post).HangUp)
	dest.OnLookup(func(p *Post) { p.Answer(200, `{"id":"req_1","data":[{"id":"ch_1","amount":"500.00"}]}`) })
	s := newSite(t, "franz", fmt.Sprintf("handler:\n  type: webhook\n  url: %s\n  lookup_url: %s\n  lookup_list: data\n  lookup_match: {amount: cents}", dest.URL, dest.LookupURL()))
	s.ProduceValues(s.topic, 0, `{"request_id":"A","revision":1,"cents":500}`, `{"request_id":"B","revision":1,"cents":501}`)
	s.ok("consume", "--drain")
	Equal(t, s.standings(), []string{"A RECORDED SUCCEEDED ch_1", "B NEEDS_REVIEW null null"})
}

func TestCompareIsNotFineWithoutEvidence(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	compare := func(consumer string, more ...string) outcome {
		return s.run("Ref,On\nstray,2020-12-01\n", append([]string{"compare", "-", "--consumer", consumer, "--match", "request_id=Ref", "--date", "On"}, more...)...)
	}
	for _, zone := range []string{"Europe/Berlin", "America/New_York"} {
		Contains(t, compare("desk", "--zone", zone, "--since", "2020-12-01", "--until", "2020-12-02").stdout, "only_in_statement")
		Contains(t, compare("desk", "--zone", zone, "--until", "2020-12-01").stdout, "1 of other periods")
	}
	Contains(t, compare("desk", "--zone", "Europe/Berlin", "--since", "2020-12-01T00:00:00Z").stdout, "1 of other periods")

	got := compare("desk", "--until", "2019-01-01", "--operation", "pya")
	Equal(t, got.code, 3)
	Contains(t, got.stderr, "nothing was compared", "pya")

	s.Do("INSERT INTO onceward.pauses (consumer, paused_by, note, rebuild, removed) VALUES ('desk', 'ann', '', 1, false), ('old', 'ann', '', NULL, true)")
	compare("desk").fails(t, 3, "its rebuild has not ended", "--all")
	compare("old").fails(t, 2, "old was removed")
}
