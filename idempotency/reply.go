package idempotency

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/retry"
)

// recorder holds a reply back until its transaction has committed.
type recorder struct {
	// header is the handler's to change, and sent is how it stood when the status was set.
	header, sent http.Header
	status       int
	body         bytes.Buffer
	limit        int64
	overflow     error
}

func newRecorder(limit int64) *recorder { return &recorder{header: http.Header{}, limit: limit} }

func (r *recorder) Header() http.Header { return r.header }

// WriteHeader passes over an informational status, which is no reply.
func (r *recorder) WriteHeader(status int) {
	if r.status == 0 && status >= http.StatusOK {
		r.status, r.sent = status, r.header.Clone()
	}
}

func (r *recorder) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if r.overflow != nil || int64(r.body.Len()+len(p)) > r.limit {
		r.overflow = fmt.Errorf("the reply is past the limit of %d bytes, so the request was undone; raise MaxReplyBytes", r.limit)
		return 0, r.overflow
	}
	return r.body.Write(p)
}

// stored returns the reply as the ledger keeps it, with the error that says what becomes of the handler's writes.
func (r *recorder) stored(tx pgx.Tx) ([]byte, error) {
	r.WriteHeader(http.StatusOK)
	switch {
	case r.overflow != nil:
		return nil, r.overflow
	case r.status >= http.StatusInternalServerError, r.status == http.StatusRequestTimeout, r.status == http.StatusTooEarly, r.status == http.StatusTooManyRequests:
		return nil, errTryAgain
	}
	response := http.Response{
		ProtoMajor: 1, ProtoMinor: 1, StatusCode: r.status, Header: r.sent.Clone(),
		ContentLength: int64(r.body.Len()), Body: io.NopCloser(bytes.NewReader(r.body.Bytes())),
	}
	// A cookie is often a credential.
	response.Header.Del("Set-Cookie")
	var wire bytes.Buffer
	if err := response.Write(&wire); err != nil {
		return nil, err
	}
	// A handler may answer a statement's failure, such as a violated constraint, with a refusal of its own.
	if failed := tx.Conn().PgConn().TxStatus() == 'E'; failed && r.status >= http.StatusBadRequest {
		return wire.Bytes(), retry.Reject(fmt.Sprintf("a statement failed, and the handler answered %d", r.status))
	}
	return wire.Bytes(), nil
}

func (r *recorder) send(w http.ResponseWriter) { send(w, r.status, r.sent, &r.body) }

// replay sends a stored reply. If it fails, it has sent nothing.
func replay(w http.ResponseWriter, stored []byte) error {
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(stored)), nil)
	if err != nil {
		return errors.New("the stored reply is not one of HTTP; give the middleware a consumer of its own")
	}
	defer func() { _ = response.Body.Close() }()
	response.Header.Set(replayedHeader, "true")
	send(w, response.StatusCode, response.Header, response.Body)
	return nil
}

func send(w http.ResponseWriter, status int, header http.Header, body io.Reader) {
	for name, values := range header {
		if name == "Set-Cookie" || name == "Vary" {
			// Middleware further out may have set its own.
			values = append(w.Header().Values(name), values...)
		}
		w.Header()[name] = values
	}
	w.WriteHeader(status)
	// A client that has gone gets the stored reply when it asks again.
	_, _ = io.Copy(w, body)
}
