package console_test

import (
	"net/url"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestASearchShowsACancelThatCameBeforeItsKey(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	search := "/search?q=" + url.QueryEscape(key("R1", 1).String())
	before := d.get(search).all(`For (\w+)…`)
	_, err := d.app.Operator("ann").Cancel(t.Context(), before[0], key("R1", 1), recovery.Decision{Note: "she phoned"})
	Must(t, err)
	Equal(t, d.get(search).says("cancelled by ann: she phoned").all(`For (\w+)…`), append([]string(nil), before[1:]...))
	d.get("/search?q=R1").says("cancelled by ann: she phoned")
}
