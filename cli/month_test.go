package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// month is a shop with two consumers. Nothing reads or writes Onceward's tables except its commands.
type month struct {
	*site
	provider *Destination
	payments string
}

func (m *month) deploy(version, cents string) {
	m.config = WriteFile(m.t, fmt.Sprintf(`
database_url: %q
version: %s
kafka: {brokers: %q}
relay: {keep_published: 60d}
consumers:
  - name: billing
    group: %s
    topics: [%s]
    handler:
      type: sql
      statement: >
        INSERT INTO invoices VALUES (@request_id, (@payload::jsonb ->> 'cents')::int %s)
        ON CONFLICT (request) DO UPDATE SET cents = excluded.cents
      lookup: SELECT FROM invoices WHERE request = @request_id
  - name: charges
    group: %[4]s-charges
    topics: [%[7]s]
    handler: {type: webhook, url: %[8]q}
`, m.URL, version, strings.Join(m.Brokers, ","), m.group, m.topic, cents, m.payments, m.provider.URL))
}

func (m *month) enqueue(topic, operation string, order, cents int) {
	m.Do("SELECT onceward.enqueue($1, $2, 1, $3, $4::text)", topic, fmt.Sprint("O-", order), operation, fmt.Sprintf(`{"cents": %d}`, cents))
}

func (m *month) sell(orders ...int) {
	for _, order := range orders {
		m.enqueue(m.topic, "invoice", order, order*100050)
		m.enqueue(m.payments, "pay", order, order*100050)
	}
}

// statement is what the provider would let us download. It has taken one order's money twice.
func (m *month) statement(twice string) string {
	text := "\ufeffStatement for October;;;\r\n\r\nID;Type;Reference;Gross\r\nfee_1;Fee;;(1,20 €)\r\n"
	for i, key := range m.provider.Writes() {
		order := strings.Split(key, "|")[1]
		cents := int(order[2]-'0') * 100050
		row := fmt.Sprintf(";Charge;%s;%d.%03d,%02d €\r\n", order, cents/100000, cents/100%1000, cents%100)
		text += fmt.Sprint("ch_", i, row)
		if order == twice {
			text += "ch_again" + row
		}
	}
	return WriteFile(m.t, text)
}

func TestABadMonth(t *testing.T) {
	t.Parallel()
	m := &month{site: &site{DB: Database(t, "CREATE TABLE invoices (request text PRIMARY KEY, cents int)"), Kafka: Broker(t), t: t, group: Name("group")}, provider: NewDestination(t)}
	m.topic, m.payments = m.Topic(1), m.Topic(1)
	m.provider.OnPost(func(p *Post) {
		p.Write()
		if strings.Contains(p.Key, "|O-7|") {
			p.HangUp()
		}
	})
	m.deploy("v40", "")
	m.ok("run", "--drain")
	since := time.Now().UTC().Format(time.RFC3339Nano)
	m.sell(1, 2)
	m.ok("run", "--drain")

	m.sell(3, 4)
	m.ok("relay", "--drain")
	var cut kadm.Offsets
	cut.AddOffset(m.topic, 0, 4, -1)
	deleted, err := m.Admin.DeleteRecords(t.Context(), cut)
	Must(t, err)
	Must(t, deleted.Error())

	m.deploy("v41", "* 10")
	m.sell(5, 6)
	m.ok("run", "--drain")
	m.deploy("v42", "")
	m.sell(7, 8)
	m.enqueue(m.topic, "invoice", 2, 199)
	// Neither of these is a fault: a repeat, and an event that is only on its way.
	m.sell(1)
	m.ok("run", "--drain")
	m.Do("SELECT onceward.enqueue($1, 'O-9', 1, 'invoice', '{}', not_before => now() + interval '1 day')", m.topic)

	var (
		arrivals = []string{"verify", "--all", "--from-outbox", "--since", since}
		tables   = []string{"compare", "--consumer", "billing", "--query", "SELECT request, cents FROM invoices", "--match", "request_id=request", "--amount", "field:cents=cents"}
		provider = []string{"compare", "--consumer", "charges", m.statement("O-8"), "--match", "request_id=Reference", "--amount", "field:cents/100=Gross", "--where", "Type=Charge"}
	)
	Equal(t, m.findings("kind key", append(arrivals, "--strict")...), []string{
		"gap", "undecided O-2|1|invoice", "never_arrived O-3|1|invoice", "never_arrived O-4|1|invoice",
	})
	Equal(t, m.findings("kind match", tables...), []string{"differs O-5", "differs O-6"})
	Equal(t, m.findings("kind match", provider...), []string{"unrecorded O-7", "doubled O-8"})

	mends := m.findings("mend", append(arrivals, "--strict")...)
	m.follow(mends[2])
	m.follow(mends[3])
	m.follow(mends[0])
	accept, _, _ := strings.Cut(mends[1], ";")
	m.follow(accept)
	Equal(t, m.fields("consumer_version", "deliveries", "--consumer", "billing", "--request-id", "O-5"), []string{"v41"})
	Equal(t, m.fields("key", "ledger", "redo", "--consumer", "billing", "--consumer-version", "v41", "--note", "v41 multiplied by ten"), []string{"O-5|1|invoice", "O-6|1|invoice"})
	Contains(t, m.run("", append(provider, "--settle", "--destination", "ID", "--note", "October close")...).stdout, "settled")
	m.ok("run", "--drain")

	m.ok(arrivals...)
	m.ok(tables...)
	m.ok("status", "--check")
	Equal(t, m.findings("kind match excess", provider...), []string{"doubled O-8 8004.00"})
	Equal(t, m.Strings("SELECT request || ' ' || cents FROM invoices ORDER BY 1"), []string{
		"O-1 100050", "O-2 199", "O-3 300150", "O-4 400200", "O-5 500250", "O-6 600300", "O-7 700350", "O-8 800400",
	})
	Equal(t, len(m.provider.Posts()), 8)
	Contains(t, m.ok("trace", "O-3"), "republished", "SUCCEEDED")
}
