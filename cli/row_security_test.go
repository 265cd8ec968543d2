//go:build slow

package cli_test

import (
	"fmt"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestRowLevelSecurityIsExplainedAndTheProcessIsNotReady(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	role := Name("role")
	s.Do(fmt.Sprintf(`
		CREATE ROLE %s; GRANT %[1]s TO current_user; GRANT ALL ON SCHEMA onceward TO %[1]s;
		GRANT ALL ON ALL TABLES IN SCHEMA onceward TO %[1]s; GRANT ALL ON ALL SEQUENCES IN SCHEMA onceward TO %[1]s;
		ALTER TABLE onceward.entries ENABLE ROW LEVEL SECURITY; CREATE POLICY every_row ON onceward.entries USING (true)`, role))
	t.Cleanup(func() { s.Do(fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role)) })
	s.ProduceValues(s.topic, 0, requests("R", 1)...)
	asRole := s.urlWith("role=" + role)
	s.run("", "consume", "--drain", "--database-url", asRole).fails(t, 1, "row-level security", "BYPASSRLS")

	_, logged := s.background("consume", "--listen", "127.0.0.1:0", "--database-url", asRole)
	get := monitor(t, logged)
	Eventually(t, "it is not ready", func() bool { return get("/readyz") == "503 the consume loop of consumer desk keeps failing\n" })
	Contains(t, get("/metrics"), `onceward_loop_up{consumer="desk",loop="consume"} 0`)
	Equal(t, logged.Count("works again"), 0)
	s.Do("ALTER TABLE onceward.entries DISABLE ROW LEVEL SECURITY")
	Eventually(t, "it is ready", func() bool { return get("/readyz") == "200 ok\n" && s.Count("onceward.queue_items") == 1 })
}
