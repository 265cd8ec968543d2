package cli_test

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// loopbackCertificate returns one that signs itself, and a file that has it.
func loopbackCertificate(t *testing.T) (tls.Certificate, string) {
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(nil, template, template, public, private)
	Must(t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, WriteFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
}

func TestConfigCheckFindsABrokerThatIsNotTrustedOrRefusesTheLogin(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		certificate, trusted := loopbackCertificate(t)
		_, other := loopbackCertificate(t)
		cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}}),
			kfake.EnableSASL(), kfake.Superuser("PLAIN", "app", "right"))
		Must(t, err)
		t.Cleanup(cluster.Close)
		database := Database(t).URL
		check := func(secure, password string) checked {
			t.Helper()
			return checkConfig(t, nil, fmt.Sprintf("database_url: %q\nkafka:\n  brokers: %q\n  tls: {%s}\n  sasl: {mechanism: PLAIN, username: app, password: %s}",
				database, cluster.ListenAddrs()[0], secure, password), "--driver", driver)
		}
		check("ca_file: "+trusted, "right").exits(0)
		check("ca_file: "+other, "right").exits(2, "4: .*unknown authority.* => correct kafka.tls.ca_file").says("not_checked", "the topics")
		check("server_name: kafka.example, ca_file: "+trusted, "right").exits(2, "4: .*kafka.example.* => .*server_name")

		// This broker hangs up on a wrong password, which looks like an outage. Kafka answers first.
		check("ca_file: "+trusted, "hunter2").exits(1).says("failed", "may want other tls or sasl settings")
		cluster.ControlKey(int16(kmsg.SASLAuthenticate), func(request kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			refusal := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
			refusal.ErrorCode, refusal.ErrorMessage = kerr.SaslAuthenticationFailed.Code, new("Authentication failed: Invalid username or password")
			return refusal, nil, true
		})
		check("ca_file: "+trusted, "hunter2").exits(2, "5: .*Invalid username or password.* => correct the settings under kafka.sasl")
	})
}

func TestConfigCheckLeavesTheDatabaseAsItWas(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("R1")
	s.Do(`CREATE TABLE t (id serial, key text);
		CREATE FUNCTION sly() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN nextval(''t_id_seq''); END'`)
	// The planner itself calls a function that claims to be immutable.
	file := s.servers() + fmt.Sprintf(`retention: {payloads: 1d, keys: 30d}
relay: {keep_published: 1d}
notify: {webhook: %q}
consumers:
- {name: desk, group: %s, topics: %s, keep_fields: [cents], handler: {type: sql, statement: "INSERT INTO t (key) VALUES (@key)"}}
- {name: fresh, topics: %s, supersede: true, handler: {type: sql, statement: "DELETE FROM t", lookup: "SELECT key FROM t WHERE key = @key"}}
- {name: sly, topics: %[4]s, handler: {type: sql, statement: "SELECT sly()"}}
- {name: ddl, topics: %[4]s, handler: {type: sql, statement: "DROP TABLE t"}}
`, NewDestination(t).URL, s.group, s.topic, s.Topic(1, "retention.ms", "864000000"))
	state := func() []string {
		return append(s.everything(), s.Strings(`
			SELECT concat_ws(' ', sequencename, last_value) FROM pg_sequences
			UNION ALL SELECT concat_ws(' ', relname, xmin) FROM pg_class WHERE relnamespace::regnamespace::text IN ('onceward', 'public') AND relkind = 'r'
			UNION ALL SELECT t::text FROM t ORDER BY 1`)...)
	}
	s.Do("INSERT INTO t (key) VALUES ('kept')")
	before := state()
	checkConfig(t, nil, file).exits(0).says("not_checked", "9: the tables and rights that the statement needs, since planning it calls a function that writes")
	Equal(t, state(), before)

	// Behind a pooler these are the check's own sessions, in turn.
	for range 20 {
		Equal(t, s.Count("pg_prepared_statements WHERE name LIKE 'onceward_check%'"), 0)
	}
}

// There is a pooler only with ONCEWARD_TEST_PGBOUNCER.
func TestConfigCheckWarnsOfPreparedStatementsBehindAPooler(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	warns := func(mode string) bool {
		return strings.Contains(checkConfig(t, nil, s.servers(), "--database-url", s.urlWith("default_query_exec_mode="+mode)).stdout, "goes through a pooler")
	}
	Equal(t, warns("cache_describe"), false)
	Equal(t, warns("cache_statement"), s.URL != s.Direct().URL)
}
