package console_test

import "testing"

func TestAHeldRecordShowsItsRequestItsTimeAndTheHorizon(t *testing.T) {
	d := forgetfulDesk(t, whole("R1"))
	day := func(column, table string) string {
		return d.Strings("SELECT to_char(" + column + " AT TIME ZONE 'UTC', 'YYYY-MM-DD') FROM onceward." + table)[0]
	}
	horizon := day("horizon", "features")
	d.get("/review?id=1").says("Request R1", "Stamped "+day("record_time", "reviews"), "Horizon "+horizon)
	d.get("/reviews?request=R1").says("request R1")
	d.get("/").says("horizon at " + horizon)
}
