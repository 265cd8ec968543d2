package books_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/compare"
	"github.com/onceward/onceward/internal/books"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestMain(m *testing.M) {
	books.SpillEarly()
	Main(m)
}

var october, november = time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC), time.Date(2026, 11, 1, 0, 0, 0, 0, time.UTC)

// shelf is the ledger of the consumer pay.
type shelf struct {
	*DB
	t *testing.T
}

func newShelf(t *testing.T) shelf {
	t.Parallel()
	return shelf{Database(t), t}
}

const insertEntries = `
	INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome, payload, created_at, updated_at,
		delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
	SELECT 'pay', id, revision, 'charge', 'RECORDED', outcome, convert_to(payload, 'UTF8'), at, at, 0, 0, 1, '', '', '', 'x', 'x', ''
	FROM unnest($1::text[], $2::int[], $3::text[], $4::text[], $5::timestamptz[]) AS e (id, revision, outcome, payload, at)`

// add makes an entry that succeeded in mid-October, and then applies the assignments to it.
func (s shelf) add(id string, revision, cents int, assignments ...string) {
	s.t.Helper()
	s.Do(insertEntries, []string{id}, []int{revision}, []string{"SUCCEEDED"}, []string{fmt.Sprintf(`{"cents":%d}`, cents)}, []time.Time{october.AddDate(0, 0, 14)})
	s.Do("INSERT INTO onceward.heads VALUES ('pay', $1) ON CONFLICT DO NOTHING", id)
	for _, set := range assignments {
		s.Do("UPDATE onceward.entries SET "+set+" WHERE request_id = $1 AND revision = $2", id, revision)
	}
}

// config fills in what most tests share. Each file is rows of ref and sum.
func config(cfg compare.Config, files ...string) compare.Config {
	cfg.Consumer, cfg.Match, cfg.Amount = "pay", cmp.Or(cfg.Match, "request_id=ref"), cmp.Or(cfg.Amount, "field:cents/100=sum")
	for i, rows := range files {
		cfg.Files = append(cfg.Files, compare.File{Name: fmt.Sprint("day", i+1), Content: strings.NewReader("ref,sum,more\n" + strings.ReplaceAll(rows, " ", "\n"))})
	}
	return cfg
}

// result has each finding by its kind and value.
type result struct {
	compare.Summary
	kinds    []string
	findings map[string]compare.Finding
}

func (s shelf) compare(cfg compare.Config, files ...string) result {
	s.t.Helper()
	r, err := s.try(config(cfg, files...))
	Must(s.t, err)
	return r
}

func (s shelf) try(cfg compare.Config) (r result, err error) {
	r.findings = map[string]compare.Finding{}
	r.Summary, err = compare.Run(s.t.Context(), s.Pool, cfg, func(f compare.Finding) error {
		r.kinds, r.findings[f.Match] = append(r.kinds, fmt.Sprint(f.Match, " ", f.Kind)), f
		if f.Kind.NeedsPerson() && (f.Mend == "" || f.Reason == "") {
			return fmt.Errorf("%+v has no mend or no reason", f)
		}
		return nil
	})
	return r, err
}
