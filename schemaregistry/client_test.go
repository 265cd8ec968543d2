package schemaregistry_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/onceward/onceward/internal/rig/captured"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/schemaregistry"
)

const secret = "hunter2"

func answering(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

const notFound = `{"error_code": 40403}`

func TestARegistryInTroubleMakesARecordWait(t *testing.T) {
	t.Parallel()
	elsewhere := captured.Serve(t)
	for want, trouble := range map[string]http.HandlerFunc{
		"500 Internal Server Error with the code 50001": answering(500, `{"error_code": 50001}`),
		"503 Service Unavailable with the code 40403":   answering(503, notFound),
		"429 Too Many Requests":                         answering(429, ""),
		"401 Unauthorized; check the username":          answering(401, `{"error_code": 401, "message": "`+secret+` is wrong"}`),
		"403 Forbidden with the code 40301":             answering(403, `{"error_code": 40301}`),
		"422 Unprocessable":                             answering(422, ""),
		"404 Not Found, and not as":                     answering(404, "<html>"),
		"and not as a schema registry does":             answering(404, `{"error_code": 404}`),
		"404 Not Found with the code 40401":             answering(404, `{"error_code": 40401}`),
		"no redirect is followed":                       answering(307, "", "Location", elsewhere.URL+"/schemas/ids/1"),
		"is not a schema":                               answering(200, "<html>"+secret),
		"not a schema; check the url":                   answering(200, notFound),
		"its answer is over":                            answering(200, strings.Repeat(" ", 9<<20)),
		"unexpected EOF":                                answering(200, `{"schema": "\"int\""}`, "Content-Length", "100"),
		"EOF":                                           func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"no schemas at all": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/subjects" {
				answering(200, "[ ]\n")(w, r)
			} else {
				answering(404, notFound)(w, r)
			}
		},
	} {
		server := captured.Serve(t)
		registry := open(t, schemaregistry.Config{URL: strings.Replace(server.URL, "//", "//me:"+secret+"@", 1)})
		server.Instead(trouble)
		got := outcome(registry.Decode(t.Context(), captured.Record("avro list")))
		Contains(t, got, "WAIT waiting for schema ", server.URL, want)
		if strings.Contains(got, secret) {
			t.Error(got)
		}
		server.Instead(nil)
		Equal(t, outcome(registry.Decode(t.Context(), captured.Record("avro list"))), `{"n":1,"next":{"n":2}}`)
	}
	Equal(t, elsewhere.Requests(), nil)

	Contains(t, outcome(open(t, schemaregistry.Config{URL: "http://" + DeadAddress(t)}).DecodeKey(t.Context(), captured.Record("avro key"))), "WAIT", "refused")
	elsewhere.Instead(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	slow := open(t, schemaregistry.Config{URL: elsewhere.URL, Timeout: 10 * time.Millisecond})
	Contains(t, outcome(slow.Decode(t.Context(), captured.Record("avro list"))), "WAIT", "no answer within 10ms")
}

func TestARegistryThatAsksForARestGetsIt(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	server.Instead(answering(429, "", "Retry-After", "3600"))
	Contains(t, outcome(registry.Decode(t.Context(), captured.Record("avro bytes"))), "WAIT", "429")
	server.Instead(nil)
	Contains(t, outcome(registry.Decode(t.Context(), captured.Record("avro list"))), "WAIT", "a rest of 1m0s")
	Equal(t, len(server.Requests()), 1)
	registry.PassTime()
	Equal(t, outcome(registry.Decode(t.Context(), captured.Record("avro bytes"))), `"YWJj"`)
}

func TestNotFoundIsAVerdictOnlyOnceItLasts(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	var asked atomic.Int32
	server.Instead(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) <= 4 {
			answering(404, notFound)(w, r)
		} else {
			server.Answer(w, r)
		}
	})
	Equal(t, outcome(registry.Decode(t.Context(), captured.Record("avro bytes"))), `"YWJj"`)

	Contains(t, outcome(registry.Decode(t.Context(), framed(900, "\x2a"))), "INVALID", "has no schema 900", "review retry")
	// A consumer whose timeout is shorter than the lag begins its batch again at each unknown schema, and must get further each time.
	registry.PassTime()
	before := len(server.Requests())
	Contains(t, outcome(registry.Decode(t.Context(), framed(900, "\x2a"))), "INVALID")
	Equal(t, server.Requests()[before:], []string{"/schemas/ids/900", "/subjects?deleted=true&limit=1"})

	server.Set("/schemas/ids/900", captured.Answer{Schema: `"int"`})
	Contains(t, outcome(registry.Decode(t.Context(), framed(900, "\x2a"))), "INVALID")
	registry.PassTime()
	Equal(t, outcome(registry.Decode(t.Context(), framed(900, "\x2a"))), "21")
}

func TestAskersShareOneFetchThatOutlivesTheFirst(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	first, giveUp := context.WithCancel(t.Context())
	release := make(chan struct{})
	server.Instead(func(w http.ResponseWriter, r *http.Request) {
		giveUp()
		<-release
		server.Answer(w, r)
	})
	Contains(t, outcome(registry.Decode(first, captured.Record("avro bytes"))), "WAIT")
	Contains(t, outcome(registry.Decode(first, captured.Record("avro bytes"))), "WAIT")
	var askers sync.WaitGroup
	got := make([]string, 20)
	for i := range got {
		askers.Go(func() { got[i] = outcome(registry.Decode(t.Context(), captured.Record("avro bytes"))) })
	}
	close(release)
	askers.Wait()
	Equal(t, strings.Join(got, ""), strings.Repeat(`"YWJj"`, len(got)))
	Equal(t, len(server.Requests()), 1)
}

func TestTheCacheKeepsTheSchemasThatWereUsedLast(t *testing.T) {
	t.Parallel()
	for schemas, text := range map[uint32]string{schemaregistry.MaxCached: "true", 8: strings.Repeat(" ", 4<<20)} {
		registry, server := serve(t)
		server.Instead(answering(200, fmt.Sprintf(`{"schemaType": "JSON", "schema": "%s"}`, text)))
		fetches := func(ids ...uint32) int {
			before := len(server.Requests())
			for _, id := range ids {
				Equal(t, outcome(registry.Decode(t.Context(), framed(id, "1"))), "1")
			}
			return len(server.Requests()) - before
		}
		for id := range schemas {
			Equal(t, fetches(id, 0), 1)
		}
		Equal(t, fetches(schemas, 0, 2), 1)
		Equal(t, fetches(1), 1)
	}
}

func TestCredentialsTLSAndAContextReachTheRegistry(t *testing.T) {
	t.Parallel()
	inner := captured.Serve(t)
	server := httptest.NewUnstartedServer(http.StripPrefix("/contexts/.shop", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, _ := r.BasicAuth(); name != "me" || password != "a/b" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.Answer(w, r)
	})))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(server.Certificate())
	address := server.URL + "/contexts/.shop/"
	for want, cfg := range map[string]schemaregistry.Config{
		`{"line":`:    {URL: address, Username: "me", Password: "a/b", TLS: trust},
		`{"price":`:   {URL: strings.Replace(address, "//", "//me:a%2Fb@", 1), TLS: trust},
		"401":         {URL: address, TLS: trust},
		"certificate": {URL: address, Username: "me", Password: "a/b"},
	} {
		Contains(t, outcome(open(t, cfg).Decode(t.Context(), captured.Record("avro references"))), want)
	}
}

func TestBadSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		cfg  schemaregistry.Config
		want string
	}{
		{schemaregistry.Config{}, "needs a url"},
		{schemaregistry.Config{URL: "registry.example:8081"}, "http or https"},
		{schemaregistry.Config{URL: "http://a.example:8081,http://b.example:8081"}, "must be one"},
		{schemaregistry.Config{URL: "http://a.example?key=" + secret}, "no query"},
		{schemaregistry.Config{URL: "http://me:%" + secret + "@a.example"}, "percent-encoded"},
		{schemaregistry.Config{URL: "http://me:12/" + secret + "@a.example"}, "percent-encoded"},
		{schemaregistry.Config{URL: "http://me:" + secret + "@a.example", Username: "me"}, "not both"},
		{schemaregistry.Config{URL: "http://a.example", Password: secret}, "no username"},
		{schemaregistry.Config{URL: "http://a.example", TLS: &tls.Config{}}, "must begin with https"},
		{schemaregistry.Config{URL: "http://a.example", Timeout: -1}, "negative"},
	} {
		_, err := schemaregistry.New(c.cfg)
		Fails(t, err, c.want)
		if strings.Contains(err.Error(), secret) {
			t.Error(err)
		}
	}
}

func TestAHandshakeThatIsNeverAnsweredLeavesNoConnection(t *testing.T) {
	t.Parallel()
	silent, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	defer func() { _ = silent.Close() }()
	registry, err := schemaregistry.New(schemaregistry.Config{URL: "https://" + silent.Addr().String(), Timeout: 50 * time.Millisecond})
	Must(t, err)
	Fails(t, registry.Ping(t.Context()), "no answer")

	conn, err := silent.Accept()
	Must(t, err)
	defer func() { _ = conn.Close() }()
	Must(t, conn.SetReadDeadline(time.Now().Add(8*time.Second)))
	_, err = io.Copy(io.Discard, conn)
	Must(t, err)
}

func TestTLSSettingsThatOfferHTTP2ReachTheRegistry(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(answering(404, notFound))
	server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	defer server.Close()
	offering := server.Client().Transport.(*http.Transport).TLSClientConfig
	offering.NextProtos = server.TLS.NextProtos
	registry, err := schemaregistry.New(schemaregistry.Config{URL: server.URL, TLS: offering})
	Must(t, err)
	Must(t, registry.Ping(t.Context()))
}
