// Package captured has records that Confluent's serializers wrote, and a schema registry for tests
// that serves their schemas. capture.py makes captured.json.
package captured

import (
	_ "embed"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/onceward/onceward/event"
)

//go:embed captured.json
var file []byte

// Answer is what the registry says of a schema.
type Answer struct {
	Schema     string          `json:"schema"`
	Type       string          `json:"schemaType,omitempty"`
	References json.RawMessage `json:"references,omitempty"`
	RuleSet    json.RawMessage `json:"ruleSet,omitempty"`
}

type contents struct {
	Records map[string]event.Record
	// Answers are by path. Texts has the source of each Protobuf descriptor in them.
	Answers map[string]Answer
	Texts   map[string]string
}

var read = sync.OnceValue(func() (c contents) {
	if err := json.Unmarshal(file, &c); err != nil {
		panic(err)
	}
	return c
})

// Names returns those of all the records.
func Names() []string { return slices.Sorted(maps.Keys(read().Records)) }

// Record has a key or a value, and any header that names its schema.
func Record(name string) event.Record {
	record, ok := read().Records[name]
	if !ok {
		panic("no captured record is named " + name)
	}
	return record
}

// Registry answers as Confluent's does.
type Registry struct {
	*httptest.Server

	mu       sync.Mutex
	answers  map[string]Answer
	instead  http.HandlerFunc
	requests []string
}

// Serve starts a registry, which the test's end stops.
func Serve(t testing.TB) *Registry {
	r := &Registry{answers: maps.Clone(read().Answers)}
	for path, answer := range r.answers {
		if text, ok := read().Texts[answer.Schema]; ok {
			answer.Schema = text
			r.answers[path] = answer
		}
	}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

// ServeDescriptors has Protobuf schemas served as the serializer registered them, and not as text.
func (r *Registry) ServeDescriptors() {
	for path, answer := range read().Answers {
		r.Set(path, answer)
	}
}

// Set gives a path its answer.
func (r *Registry) Set(path string, answer Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[path] = answer
}

// Instead has a handler take every request, until it is set to nil.
func (r *Registry) Instead(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.instead = handler
}

// Requests returns the path and query of each request so far.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.RequestURI)
	instead := r.instead
	r.mu.Unlock()
	if instead == nil {
		instead = r.Answer
	}
	instead(w, request)
}

// Answer is what the registry does when it is well. It takes every subject to be soft-deleted.
func (r *Registry) Answer(w http.ResponseWriter, request *http.Request) {
	path := request.URL.EscapedPath()
	r.mu.Lock()
	answer, known := r.answers[path]
	r.mu.Unlock()
	switch bySubject := strings.HasPrefix(path, "/subjects/"); {
	case path == "/subjects":
		_, _ = w.Write([]byte(`["topic-value"]`))
	case known && (!bySubject || request.URL.Query().Get("deleted") == "true"):
		_ = json.NewEncoder(w).Encode(answer)
	case bySubject:
		http.Error(w, `{"error_code":40401,"message":"no such subject"}`, http.StatusNotFound)
	case strings.HasPrefix(path, "/schemas/"):
		http.Error(w, `{"error_code":40403,"message":"no such schema"}`, http.StatusNotFound)
	default:
		http.Error(w, `{"error_code":404,"message":"no such path"}`, http.StatusNotFound)
	}
}
