// Package destination is an outside system that is not idempotent: every POST that it takes is a
// new charge, whatever its key.
package destination

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/trap"
)

// Server keeps its own log of charges, for each stream.
type Server struct {
	URL string
	// Calls is offered each POST. The connection is cut unless whoever catches one replies.
	Calls trap.Set[*Call]

	http   http.Server
	maxAge time.Duration

	mu sync.Mutex
	// These have the same charges, by stream, by outside key, by request and by reference.
	logs, byKey, byRequest map[string][]*charge
	byReference            map[string]*charge
	// inHand counts the calls that may yet take effect.
	inHand map[check.Key]int
}

// Start listens on loopback. A call that bears a date takes no effect once it is older than maxAge.
// From then on a lookup that finds nothing is the truth, however long the caller was frozen.
func Start(ctx context.Context, maxAge time.Duration) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL: "http://" + listener.Addr().String(), maxAge: maxAge,
		logs: map[string][]*charge{}, byKey: map[string][]*charge{}, byRequest: map[string][]*charge{},
		byReference: map[string]*charge{}, inHand: map[check.Key]int{},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{stream}", s.post)
	routes.HandleFunc("GET /{stream}/{key}", s.lookUp)
	routes.HandleFunc("DELETE /{stream}/{reference}", s.undo)
	s.http.Handler = routes
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close cuts every connection.
func (s *Server) Close() { _ = s.http.Close() }

func (s *Server) count(key check.Key, calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inHand[key] += calls
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Cents int64
		Quirk check.Quirk
	}
	revision, badRevision := strconv.ParseInt(r.Header.Get("Ce-Revision"), 10, 64)
	run, badRun := strconv.Atoi(cmp.Or(r.Header.Get("Onceward-Run"), "1"))
	if cmp.Or(badRevision, badRun, json.NewDecoder(r.Body).Decode(&body)) != nil {
		http.Error(w, "that is not a charge", http.StatusBadRequest)
		return
	}
	call := &Call{
		Stream: r.PathValue("stream"), Caller: r.Header.Get("Caller"), Quirk: body.Quirk, server: s, reply: w,
		outsideKey: r.Header.Get("Idempotency-Key"),
		Effect: check.Effect{
			Key: check.Key{Request: r.Header.Get("Ce-Requestid"), Revision: revision},
			Run: run, Step: r.Header.Get("Step"), EventID: r.Header.Get("Ce-Id"), Cents: body.Cents, At: time.Now(),
		},
	}
	if date, err := strconv.ParseInt(r.Header.Get("Webhook-Timestamp"), 10, 64); err == nil {
		call.expires = time.Unix(date, 0).Add(s.maxAge)
	}
	s.count(call.Key, 1)
	defer s.count(call.Key, -1)
	if !s.Calls.Offer(call) {
		call.Take()
	}
	if !call.replied {
		panic(http.ErrAbortHandler)
	}
}

func (s *Server) lookUp(w http.ResponseWriter, r *http.Request) {
	var (
		found  []Receipt
		jammed bool
	)
	s.mu.Lock()
	for _, c := range s.byKey[r.PathValue("key")] {
		if jammed = jammed || c.jammed; !c.Hidden || c.revealed {
			found = append(found, c.receipt())
		}
	}
	s.mu.Unlock()
	switch {
	case jammed:
		w.WriteHeader(http.StatusServiceUnavailable)
	case found == nil:
		http.NotFound(w, r)
	default:
		_ = json.NewEncoder(w).Encode(found)
	}
}

func (s *Server) undo(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.byReference[r.PathValue("reference")]; c != nil {
		c.Undone = true
	} else {
		http.NotFound(w, r)
	}
}
