//go:build prometheus

package deploy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/cli"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestMain(m *testing.M) { Main(m) }

type dashboard struct {
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
	Panels []struct {
		Title, Type string
		Targets     []struct {
			Expr, LegendFormat string
			Datasource         struct{ UID string }
		}
	}
}

// The consumer orders fails for some events. The bank of charges works at first, and then hangs up on every call.
// The notifier's webhook is down.
const incident = `
database_url: %[1]q
kafka: {brokers: %[2]q}
notify: {webhook: "http://%[5]s", every: 1s}
consumers:
  - name: orders
    topics: %[3]s
    retry: {attempts: 1}
    retention: {payloads: 1d}
    handler: {type: sql, statement: "SELECT 1 / (@request_id::int %% 5)"}
  - name: charges
    topics: %[3]s
    handler: {type: webhook, url: %[4]q, limits: {failures: 3, cooldown: 1h}}
  - {name: halted, topics: %[3]s, handler: {type: sql, statement: SELECT}}
  - {name: mistyped, topics: missing, handler: {type: sql, statement: SELECT}}
`

// startReplica returns the address of its metrics.
func startReplica(t *testing.T, config string) string {
	logged := &Buffer{}
	Go(t, func(ctx context.Context) error {
		if code := cli.Run(ctx, []string{"run", "--config", config, "--listen", "127.0.0.1:0"}, cli.Options{Stdout: logged, Stderr: logged}); code != 0 {
			return fmt.Errorf("exit %d:\n%s", code, logged)
		}
		return nil
	})
	logged.Await(t, "address=")
	return regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(logged.String())[1]
}

type prometheus struct {
	t       *testing.T
	address string
}

func startPrometheus(t *testing.T, targets ...string) prometheus {
	p := prometheus{t, FreeAddress(t)}
	config := WriteFile(t, fmt.Sprintf("scrape_configs: [{job_name: shop, scrape_interval: 1s, static_configs: [{targets: ['%s']}]}]", strings.Join(targets, "', '")))
	var logged Buffer
	server := exec.CommandContext(t.Context(), "prometheus", "--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", p.address)
	server.Stderr = &logged
	Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The test's end kills it.
	logged.Await(t, "Server is ready to receive web requests")
	return p
}

func get[Data any](p prometheus, path string, parameters url.Values) Data {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, "http://"+p.address+"/api/v1/"+path+"?"+parameters.Encode(), nil)
	Must(p.t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	Must(p.t, err)
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Error string
		Data  Data
	}
	Must(p.t, json.NewDecoder(response.Body).Decode(&answer))
	if answer.Error != "" {
		p.t.Fatalf("%v: %s", parameters, answer.Error)
	}
	return answer.Data
}

// filled puts values in a query's variables, as Grafana does.
func filled(query, consumer string) string {
	return strings.NewReplacer("$job", "shop", "$consumer", consumer, "$__rate_interval", "1m").Replace(query)
}

// query returns the value of each series that has a number, by its legend.
func (p prometheus) query(query, consumer, legend string) map[string]float64 {
	p.t.Helper()
	values := map[string]float64{}
	for _, series := range get[struct {
		Result []struct {
			Metric map[string]string
			Value  [2]json.RawMessage
		}
	}](p, "query", url.Values{"query": {filled(query, consumer)}}).Result {
		value, err := strconv.ParseFloat(strings.Trim(string(series.Value[1]), `"`), 64)
		Must(p.t, err)
		name := legend
		for label, text := range series.Metric {
			name = strings.ReplaceAll(name, "{{"+label+"}}", text)
		}
		if !math.IsNaN(value) {
			values[name] = value
		}
	}
	return values
}

var selector = regexp.MustCompile(`onceward_\w+\{[^}]*\}`)

// silent returns the panels that show nothing. A query can fall back on 0, so each of its selectors must find a series too.
func (p prometheus) silent(d dashboard) (problems []string) {
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			values := p.query(target.Expr, ".*", target.LegendFormat)
			if !slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(legend string) bool { return !strings.Contains(legend, "{{") }) {
				problems = append(problems, panel.Title+" has no data, or its legend names a label that is not there")
			}
			if strings.Contains(target.Expr, " or 0 * ") && values[""] == 0 {
				problems = append(problems, panel.Title+" shows only its fallback")
			}
			for _, part := range selector.FindAllString(target.Expr, -1) {
				// This ledger has no shards. Their gauge only takes a fallback away.
				if len(p.query(part, ".*", "")) == 0 && !strings.Contains(target.Expr, " unless min("+part+") == 0") {
					problems = append(problems, panel.Title+" finds no "+part)
				}
			}
		}
	}
	return problems
}

// await reports what is still wrong when its time is up.
func await(t *testing.T, problems func() []string) {
	t.Helper()
	ticker, deadline := time.NewTicker(500*time.Millisecond), time.Now().Add(Patience)
	defer ticker.Stop()
	for left := problems(); left != nil; left = problems() {
		if (<-ticker.C).After(deadline) {
			t.Fatal(strings.Join(left, "\n"))
		}
	}
}

func TestEveryQueryOfTheDashboardHasDataInAnIncident(t *testing.T) {
	stored, err := os.ReadFile("dashboard.json")
	Must(t, err)
	var d dashboard
	Must(t, json.Unmarshal(stored, &d))

	db, bank := Database(t), NewDestination(t)
	broker, _ := FakeBroker(t)
	topic, tiny := broker.Topic(2), broker.Topic(1, "max.message.bytes", "1000")
	config := WriteFile(t, fmt.Sprintf(incident, db.URL, strings.Join(broker.Brokers, ","), topic, bank.URL, DeadAddress(t)))
	Equal(t, cli.Run(t.Context(), []string{"pause", "--consumer", "halted", "--config", config}, cli.Options{Stdout: &Buffer{}}), 0)
	Equal(t, cli.Run(t.Context(), []string{"verify", "--consumer", "orders", "--config", config}, cli.Options{Stdout: &Buffer{}}), 0)
	db.Do(`SELECT onceward.enqueue($1, 'large', 1, 'op', string_agg(md5(n::text), '')) FROM generate_series(1, 200) n`, tiny)
	p := startPrometheus(t, startReplica(t, config), startReplica(t, config))

	sent := 0
	await(t, func() []string {
		// The last event repeats the first.
		db.Do(`SELECT onceward.enqueue($1, ($2::int + n % 5)::text, 1, 'op', '{}') FROM generate_series(0, 5) n`, topic, sent)
		sent += 5
		// A rate needs calls between two scrapes, and an open breaker ends them.
		if len(p.query(`rate(onceward_attempts_total{consumer="charges"}[1m]) > 0`, "", "")) > 0 {
			bank.OnPost((*Post).HangUp)
		}
		return p.silent(d)
	})

	// Both replicas report the backlogs, so a sum would double these.
	queries := map[string]string{}
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			queries[panel.Title] = target.Expr
			Equal(t, target.Datasource.UID, "${datasource}")
		}
	}
	await(t, func() (problems []string) {
		const open = "onceward.reviews WHERE closed_at IS NULL"
		for _, c := range []struct {
			title, consumer string
			want            int
		}{
			{"Replicas", ".*", 2}, {"Database", ".*", 1}, {"Paused or stopped", ".*", 1}, {"Paused or stopped", "orders", 0},
			{"Refused events", ".*", 1}, {"Blocked partitions", ".*", 1}, {"Open breakers", ".*", 1}, {"Outbox", ".*", 1},
			{"Notifier that cannot deliver", ".*", 1},
			{"Open reviews", ".*", db.Count(open)}, {"Open reviews", "orders", sent / 5}, {"Reviews by kind", "orders", sent / 5},
			{"Unfinished entries by state", "orders", sent / 5},
			{"Unknown writes", ".*", db.Count(open + " AND kind = 'unknown'")}, {"Unknown writes", "orders", 0},
		} {
			if got, shown := p.query(queries[c.title], c.consumer, "")[""]; !shown || got != float64(c.want) {
				problems = append(problems, fmt.Sprintf("%s of %s is %v, want %d", c.title, c.consumer, got, c.want))
			}
		}
		return problems
	})

	// A gauge may be 0 in this incident, or come from one replica only. So here each replica gets a twin.
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			if panel.Title == "Replicas" || strings.Contains(target.Expr, "rate(") || strings.Contains(target.Expr, "increase(") {
				continue
			}
			// One query has both sides, so that they are of one moment.
			raised := selector.ReplaceAllString(target.Expr, `(0 * $0 + 1)`)
			twinned := selector.ReplaceAllString(target.Expr, `(0 * $0 + 1 or label_replace(0 * $0 + 1, "instance", "twin of $$1", "instance", "(.*)"))`)
			if len(p.query(raised, ".*", "")) == 0 || len(p.query("("+raised+") != ("+twinned+")", ".*", "")) > 0 {
				t.Errorf("%s changes with the number of replicas: %s", panel.Title, target.Expr)
			}
		}
	}

	// With no replica to ask, a panel must not say that all is well.
	for title, query := range queries {
		if values := p.query(strings.ReplaceAll(query, "$job", "gone"), ".*", ""); len(values) > 0 {
			t.Errorf("%s shows %v for a job that is not running", title, values)
		}
	}

	choices := map[string][]string{}
	for _, variable := range d.Templating.List {
		if parts := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).FindStringSubmatch(variable.Query); parts != nil {
			choices[variable.Name] = get[[]string](p, "label/"+parts[2]+"/values", url.Values{"match[]": {filled(parts[1], "")}})
		} else {
			choices[variable.Name] = []string{variable.Type, variable.Query}
		}
	}
	Equal(t, choices, map[string][]string{"datasource": {"datasource", "prometheus"}, "job": {"shop"}, "consumer": {"charges", "halted", "mistyped", "orders"}})
}
