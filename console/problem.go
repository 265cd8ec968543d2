package console

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
)

// Each message about a form that failed begins with one of these.
const (
	unchanged = "Nothing was changed. "
	notKnown  = "It is not known whether the change was made. "
)

// refusal is the visitor's to mend.
type refusal struct {
	status int
	why    string
}

func (r refusal) Error() string { return r.why }

func refuse(status int, why string) error { return refusal{status, why} }

var (
	errNoNote   = refuse(http.StatusUnprocessableEntity, "Say why in the note. It is kept with the decision.")
	errNoChoice = refuse(http.StatusBadRequest, "That is not one of the choices.")
)

// uncertain is the failure of a write that may have committed all the same.
type uncertain struct{ error }

func (u uncertain) Unwrap() error { return u.error }

// ofWrite is for the error of every call that writes. Only a refusal, ours or the server's, shows
// that nothing was written.
func ofWrite(err error) error {
	if statusOf(err) < http.StatusInternalServerError || pg.IsRefusal(err) || isReadOnly(err) {
		return err
	}
	return uncertain{err}
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, recovery.ErrAlreadyDecided), errors.Is(err, outbox.ErrNotRefused), errors.Is(err, ledger.ErrPaused):
		return http.StatusConflict
	case errors.Is(err, recovery.ErrNotAllowed):
		return http.StatusUnprocessableEntity
	case errors.Is(err, ledger.ErrShardDown):
		return http.StatusServiceUnavailable
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	}
	return http.StatusInternalServerError
}

func isReadOnly(err error) bool { return pg.Code(err) == "25006" || errors.Is(err, pg.ErrReadOnly) }

// inWords says what went wrong. A driver's own text names hosts and roles, and goes only to the log.
func inWords(err error) string {
	if r, ok := errors.AsType[refusal](err); ok {
		return sentence(r.why)
	}
	if statusOf(err) < http.StatusInternalServerError || strings.HasPrefix(err.Error(), "the schema is missing") {
		return sentence(err.Error())
	}
	if down, ok := errors.AsType[*pg.DownError](err); ok {
		return "Shard " + strconv.Itoa(down.Shard.Number) + " is down, and this needs it. The console's log says why."
	}
	_, notConnected := errors.AsType[*pgconn.ConnectError](err)
	_, lineFailed := errors.AsType[net.Error](err)
	switch code := pg.Code(err); {
	case pgconn.Timeout(err), code == "57014":
		return "The database did not answer in time."
	case errors.Is(err, context.DeadlineExceeded):
		return "It took too long, and was given up."
	case notConnected:
		return "The console cannot connect to the database; its log says why."
	case lineFailed, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, pgconn.ErrConnClosed), strings.HasPrefix(code, "57P"):
		return "The connection to the database was lost."
	case isReadOnly(err):
		return "The database is read-only at present."
	case code == "42501":
		return "The console's database role needs the grants in docs/operations.md."
	case pg.IsLockTimeout(err), pg.IsRace(err):
		return "Other work holds what this needs. Try again in a moment."
	}
	return "Something failed; the console's log says what."
}

func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(s[size:], ".") + "."
}

type problemPage struct {
	frame
	Why string
}

func (c *console) explain(v *visit, err error) view {
	if errors.Is(err, errSignedOut) {
		return c.askToSignIn(v, v.target(), v.PostForm)
	}
	status := statusOf(err)
	if status >= http.StatusInternalServerError && !errors.Is(err, context.Canceled) {
		c.cfg.Logger.ErrorContext(v.Context(), "a page of the console failed", "page", v.page, "by", v.operator, "error", err)
	}
	p := &problemPage{frame{template: "problem", Title: http.StatusText(status), status: status, Draft: c.draftOf(v.target(), v.PostForm)}, inWords(err)}
	if p.Draft == nil {
		return p
	}
	// An outage may pass, and a person whom the host program refused may sign in there.
	p.Draft.CanSend = !c.cfg.ReadOnly && (status >= http.StatusInternalServerError || c.cfg.Authenticate != nil && v.operator == "")
	if _, ok := errors.AsType[uncertain](err); ok {
		p.Title, p.Why = "Not known", notKnown+p.Why+" Look at how it stands now, or send the form again, which is safe."
	} else {
		p.Title, p.Why = "Not done", unchanged+p.Why
	}
	return p
}
