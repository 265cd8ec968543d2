package cli_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// blocksIn returns a page's code blocks in one language.
func blocksIn(page, language string) (blocks []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == language {
			blocks = append(blocks, block[2])
		}
	}
	return blocks
}

func TestTheDebeziumSQLInTheDocsRunsAsPasted(t *testing.T) {
	t.Parallel()
	page := fileText(t, "../docs/debezium.md")
	// The page's topic has a fixed name, so the broker is this test's own.
	broker, _ := FakeBroker(t)
	s := &site{DB: UnshardedDatabase(t), Kafka: broker, t: t, topic: "outbox.event.order"}
	s.config = WriteFile(t, fmt.Sprintf("database_url: %q\nkafka: {brokers: %q}\n%s", s.URL, strings.Join(s.Brokers, ","), blocksIn(page, "yaml")[0]))
	s.CreateTopic(s.topic, 1)
	s.produceAsDebezium("e1", "OrderCancelled", `{"cents": 5}`)
	s.produceAsDebezium("e1", "OrderCancelled", `{"cents": 5}`)
	s.Do("CREATE PUBLICATION dbz_publication")

	for _, statements := range blocksIn(page, "sql") {
		s.Do(statements)
	}
	Equal(t, s.fields("counts", "run", "--drain"), []string{`{"DUPLICATE_SKIPPED":1,"NEW":2}`})
	Equal(t, s.Strings("SELECT type || ' ' || payload::text FROM order_events ORDER BY 1"),
		[]string{`OrderCancelled {"cents": 5}`, `OrderPlaced {"cents": 4200}`})
	Equal(t, s.Count("pg_publication"), 0)

	published, headers := s.Read(s.topic)[2], map[string]string{}
	for _, header := range published.Headers {
		headers[header.Key] = string(header.Value)
	}
	Equal(t, string(published.Key), "O-17")
	Equal(t, []string{headers["id"]}, s.Strings("SELECT event_id FROM order_events WHERE type = 'OrderPlaced'"))
}

// Each table of docs/keys.md is sent to a new consumer, with any settings above it. The dispositions must be the table's, and
// the paragraph after the table must begin with what became of the data.
func TestTheKeysInTheDocsHaveTheResultsShown(t *testing.T) {
	t.Parallel()
	cases := map[string]struct{ statement, result, sentence string }{
		"An order that is amended": {
			"INSERT INTO data VALUES (@payload::jsonb ->> 'order', (@payload::jsonb ->> 'cents')::int) ON CONFLICT (id) DO UPDATE SET cents = excluded.cents",
			"SELECT cents FROM data", "The price ends at %d",
		},
		"A stream of facts": {
			"INSERT INTO data VALUES ('A-1', (@payload::jsonb ->> 'cents')::int) ON CONFLICT (id) DO UPDATE SET cents = data.cents + excluded.cents",
			"SELECT cents FROM data", "The balance ends at %d",
		},
		"A mirror of a table": {
			"WITH gone AS (DELETE FROM data WHERE id = @request_id AND @payload::jsonb ? 'deleted') " +
				"INSERT INTO data SELECT @request_id WHERE NOT @payload::jsonb ? 'deleted' ON CONFLICT DO NOTHING",
			"SELECT count(*) FROM data", "The mirror ends with %d",
		},
		"State with only a time": {
			"INSERT INTO data VALUES (@request_id, (@payload::jsonb ->> 'cents')::int) ON CONFLICT (id) DO UPDATE SET cents = excluded.cents",
			"SELECT cents FROM data", "The limit ends at %d",
		},
		"A keyed topic with tombstones": {
			"WITH gone AS (DELETE FROM data WHERE id = @request_id AND @payload::jsonb IS NULL) " +
				"INSERT INTO data SELECT @request_id WHERE @payload::jsonb IS NOT NULL ON CONFLICT DO NOTHING",
			"SELECT count(*) FROM data", "The mirror ends with %d",
		},
		"Several tenants": {
			"INSERT INTO data VALUES (@request_id, (@payload::jsonb ->> 'cents')::int)", "SELECT sum(cents) FROM data", "The total ends at %d",
		},
		"A payment": {sentence: "The bank makes %d"}, // With no statement, the handler is a webhook.
	}
	table := regexp.MustCompile("(?m)(?:^```yaml\n([^`]*)```\n\n)?" + `^\|.* Disposition \|\n\|---.*\n((?:\|.*\n)+)\n(.*)`)
	sections := slices.DeleteFunc(strings.Split(fileText(t, "../docs/keys.md"), "\n## "), func(section string) bool { return !table.MatchString(section) })
	Equal(t, len(sections), len(cases))
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		c, known := cases[title]
		tables := table.FindAllStringSubmatch(section, -1)
		if !known || len(tables) < 2 {
			t.Fatalf("%q needs a case in this test, and tables for a wrong key and a right one", title)
		}
		for _, found := range tables {
			settings, rows, paragraph := found[1], found[2], found[3]
			t.Run(title, func(t *testing.T) {
				t.Parallel()
				bank := NewDestination(t)
				handler := fmt.Sprintf("handler: {type: sql, statement: %q}", c.statement)
				if c.statement == "" {
					handler = fmt.Sprintf("handler: {type: webhook, url: %q}", bank.URL)
				}
				s := newSite(t, "franz", settings+handler)
				s.Do("CREATE TABLE data (id text PRIMARY KEY, cents int)")

				var cells [][]string
				for row := range strings.Lines(strings.ReplaceAll(rows, "`", "")) {
					cells = append(cells, strings.Split(strings.Trim(row, "| \n"), " | "))
				}
				if settings == "" {
					s.checkEvents(cells)
				} else {
					s.checkRecords(cells)
				}

				result := len(bank.Writes())
				if c.statement != "" {
					result = s.Int(c.result)
				}
				Equal(t, regexp.MustCompile(`^\D+\d+`).FindString(paragraph), fmt.Sprintf(c.sentence, result))
			})
		}
	}
}

// checkEvents enqueues rows of a key's three parts, a payload and a disposition.
func (s *site) checkEvents(table [][]string) {
	var shown []string
	for _, cells := range table {
		s.Do("SELECT onceward.enqueue($1, $2, $3::text::bigint, $4, $5::text)", s.topic, cells[0], cells[1], cells[2], cells[3])
		s.ok("run", "--drain")
		shown = append(shown, cells[4])
	}
	Equal(s.t, s.fields("disposition", "deliveries"), shown)
}

// checkRecords produces rows of a record key, a value and a disposition. A dry run must foresee what the consumer then does.
func (s *site) checkRecords(table [][]string) {
	var shown, predicted []string
	for _, cells := range table {
		record := &kgo.Record{Topic: s.topic, Key: []byte(cells[0])}
		if cells[1] != "A tombstone" {
			record.Value = []byte(cells[1])
		}
		s.Produce(record)
		shown = append(shown, cells[2])
	}
	for _, record := range s.replay("--dry-run").records {
		predicted = append(predicted, record[strings.LastIndex(record, " ")+1:])
	}
	Equal(s.t, predicted, shown)
	s.ok("consume", "--drain")
	Equal(s.t, s.fields("disposition", "deliveries"), slices.DeleteFunc(shown, func(disposition string) bool { return disposition == "IGNORED" }))
}
