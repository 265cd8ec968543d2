package console_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const typedNote = `checked <twice> & "found" = 100%`

// form is one of the console's forms, ready to be sent, and a query that counts its effects.
type form struct {
	target string
	fields []string
	effect string
}

// onEveryForm gives each form a console of its own, which reaches the database through a proxy.
func onEveryForm(t *testing.T, cfg console.Config, test func(*desk, *Proxy, form)) {
	t.Parallel()
	noted := func(fields ...string) []string { return append(fields, "note", typedNote) }
	for name, prepare := range map[string]func(*desk) form{
		"decide": func(d *desk) form {
			return form{d.unknown("R1", `{}`), noted("choice", "succeeded", "destination", "ch_1"), "onceward.history WHERE decided_by <> ''"}
		},
		"take": func(d *desk) form {
			return form{d.unsettled("R1"), noted("choice", "take"), "onceward.history WHERE decided_by <> ''"}
		},
		"retry skipped": func(d *desk) form {
			d.submit("billing", key("R1", 2), `2`)
			d.submit("billing", key("R1", 1), `1`)
			return form{entryAddress("billing", key("R1", 1)), noted(), "onceward.history WHERE decided_by <> ''"}
		},
		"pause": func(*desk) form {
			return form{"/", noted("choice", "pause", "consumer", "billing"), "onceward.pauses"}
		},
		"resume": func(d *desk) form {
			d.Do(`INSERT INTO onceward.pauses (consumer, paused_by, note) VALUES ('billing', 'ops', '')`)
			return form{"/", []string{"choice", "resume", "consumer", "billing"}, "onceward.pauses WHERE resumed_at IS NOT NULL"}
		},
		"retry an event": func(d *desk) form {
			d.refuseEvents("orders", 1, true)
			return form{"/outbox?id=1", []string{"choice", "retry"}, "onceward.outbox WHERE refusal IS NULL"}
		},
		"discard": func(d *desk) form {
			d.refuseEvents("orders", 1, true)
			return form{"/outbox?id=1", noted("choice", "discard"), "onceward.discards"}
		},
		"discard a topic": func(d *desk) form {
			d.refuseEvents("orders", 1, false)
			return form{"/discard?id=1", noted("through", "1"), "onceward.discards"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := Database(t)
			proxy := db.Proxy()
			d := deskThrough(t, db, Connect(t, proxy.URL), cfg)
			test(d, proxy, prepare(d))
		})
	}
}

// keeps checks that the page gives the form's note back, and holds nothing of a driver's.
func (r reply) keeps(f form) reply {
	r.t.Helper()
	if slices.Contains(f.fields, typedNote) {
		r.says(typedNote)
	}
	Equal(r.t, r.all(`(SQLSTATE|127\.0\.0\.1|\bEOF\b|conn closed|user=|class="banner good" role)`), nil)
	return r
}

func (d *desk) sendAside(r *http.Request) <-chan reply {
	answer := make(chan reply, 1)
	go func() { answer <- d.send(r) }()
	return answer
}

func TestAFormThatIsSentTwiceHasOneEffectAndOneAnswer(t *testing.T) {
	onEveryForm(t, console.Config{}, func(d *desk, _ *Proxy, f form) {
		page := d.get(f.target)
		Equal(d.t, len(page.all(`(name="form")`)), len(page.all(`(method="post")`)))
		clicked := append(slices.Clone(f.fields), "form", page.all(`name="form" value="(\w+)"`)[0])

		// The browser gives the first request up at the second click.
		release := d.blockWrites()
		ctx, giveUp := context.WithCancel(d.t.Context())
		first := d.sendAside(d.request(f.target, clicked...).WithContext(ctx))
		d.AwaitBlocked(1)
		giveUp()
		second := d.sendAside(d.request(f.target, clicked...))
		release()
		notice := Receive(d.t, first).is(http.StatusSeeOther).cookie()
		Equal(d.t, Receive(d.t, second).is(http.StatusSeeOther).cookie(), notice)
		Equal(d.t, d.post(f.target, clicked...).is(http.StatusSeeOther).cookie(), notice)
		Equal(d.t, d.logged.Count("changed in the console"), 1)

		// Somebody else's form comes too late, from a browser that has an unread notice.
		d.configure(console.Config{Operator: "support"})
		late := d.sendWith(notice, f.target, f.fields...).says("Nothing was changed.").keeps(f)
		Equal(d.t, late.Code/100, 4)
		Equal(d.t, d.Count(f.effect), 1)
	})
}

func TestAFormOutlivesAnEndedSignInAndAnOutage(t *testing.T) {
	onEveryForm(t, console.Config{Token: token}, func(d *desk, proxy *Proxy, f form) {
		asked := d.post(f.target, f.fields...).is(http.StatusUnauthorized).says("Nothing was changed. Your sign-in has ended.").keeps(f)
		asked = d.post("/sign-in", append(asked.hidden(), "name", "on call", "token", "mistyped")...).is(http.StatusUnauthorized).keeps(f)
		back := d.post("/sign-in", append(asked.hidden(), "name", "on call", "token", token)...).is(http.StatusOK).keeps(f)
		resend := func(r reply) reply {
			return d.sendWith(back.cookie(), r.all(`<form method="post" action="\.([^"]*)"><input`)[0], r.hidden()...)
		}

		proxy.Down()
		failed := resend(back).is(http.StatusInternalServerError).says("Nothing was changed.", "the database").keeps(f)
		d.sendWith(back.cookie(), f.target).is(http.StatusInternalServerError).says("the database").keeps(form{})
		Equal(d.t, d.Count(f.effect), 0)

		proxy.Up()
		d.app.Operator("").Pool.Reset()
		resend(failed).is(http.StatusSeeOther)
		Equal(d.t, d.Count(f.effect), 1)
	})
}

func TestAFormWhoseLineIsCutSaysThatItsEffectIsNotKnown(t *testing.T) {
	onEveryForm(t, console.Config{}, func(d *desk, proxy *Proxy, f form) {
		release := d.blockWrites()
		answer := d.sendAside(d.request(f.target, f.fields...))
		d.AwaitBlocked(1)
		proxy.Down()
		page := Receive(d.t, answer).is(http.StatusInternalServerError).says("It is not known whether the change was made", "Send it again").keeps(f)
		Equal(d.t, page.all(`(Not done|Nothing was changed)`), nil)
		release()
	})
}

func TestADecisionWhoseReplyWasLostIsFoundOnRecord(t *testing.T) {
	t.Parallel()
	db := Database(t)
	proxy := db.Proxy()
	d := deskThrough(t, db, Connect(t, proxy.URL), console.Config{})
	review := d.unknown("R1", `{}`)
	proxy.LoseNextCommitReply()
	lost := d.post(review, "choice", "succeeded", "destination", "ch_1", "note", "found").says("It is not known whether")
	Equal(t, d.decisions(), []string{"succeeded, console, found"})
	d.change(review, lost.hidden()...).says("This decision of yours was already on record")
	d.post(review, "choice", "succeeded", "destination", "ch_2", "note", "found").is(http.StatusConflict).says("Nothing was changed", "ch_2")
}

func TestAWriteThatTheServerRefusesChangesNothing(t *testing.T) {
	t.Parallel()
	db := Database(t)
	review := deskThrough(t, db, db.Pool, console.Config{}).conflict("R1", `1`, `2`)
	db.Do(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$`)
	f := form{fields: []string{"choice", "dismiss", "note", typedNote}}
	deskThrough(t, db, Connect(t, db.URL), console.Config{}).post(review, f.fields...).says("Nothing was changed. The database is read-only").keeps(f)
}

func TestAFormIsKeptWhenTheHostProgramsSignInHasEnded(t *testing.T) {
	d := deskWithConflict(t, console.Config{Authenticate: func(*http.Request) string { return "" }})
	d.post("/review?id=1", "choice", "dismiss", "note", typedNote).is(http.StatusForbidden).says("Nothing was changed.", typedNote, "Send it again")
}
