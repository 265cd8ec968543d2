package webhook_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

func whsec(key string) string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(key)) }

func TestSigningSecretsCanOverlap(t *testing.T) {
	t.Parallel()
	const old, next = "the old key", "the next key"
	file := func(content string) []webhook.Source { return []webhook.Source{webhook.File(WriteFile(t, content))} }
	wrapped := whsec(next)[:14] + "\n" + whsec(next)[14:]
	for _, c := range []struct {
		cfg  webhook.Config
		keys []string
	}{
		{webhook.Config{Secret: whsec(next), Secrets: []webhook.Source{webhook.Fixed(old)}}, []string{next, old}},
		{webhook.Config{Secrets: file(whsec(next) + " \r\n\r\n" + whsec(old) + "\r\n")}, []string{next, old}},
		{webhook.Config{Secrets: append(file(next+"\r\n"), file(old)...)}, []string{next, old}},
		{webhook.Config{Secrets: file("another\n\x80\x81")}, []string{"another\n\x80\x81"}},
		{webhook.Config{Secrets: file(wrapped)}, []string{next}},
	} {
		server := newAPI(t, always(200))
		c.cfg.URL = server.URL
		_, err := newStep(t, c.cfg).Do(t.Context(), call("{}"))
		Must(t, err)
		for _, key := range c.keys {
			Equal(t, server.requests()[0].isSignedWith(key), true)
		}
		Equal(t, server.requests()[0].isSignedWith("another"), false)
	}
}

func TestASecretFollowsItsFile(t *testing.T) {
	t.Parallel()
	// Kubernetes links each file through ..data, and renames a new link over that one.
	dir, server := t.TempDir(), newAPI(t, always(200))
	path := filepath.Join(dir, "token")
	mount := func(content string) {
		Must(t, os.Symlink(filepath.Dir(WriteFile(t, content)), filepath.Join(dir, "..next")))
		Must(t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
	}
	rewrite := func(content string) {
		Must(t, os.WriteFile(path, []byte(content), 0o600))
		Must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	}
	mount("token-1")
	Must(t, os.Symlink("..data/file", path))
	source := webhook.File(path)
	step := newStep(t, webhook.Config{
		URL: server.URL, LookupURL: server.URL + "/{key}", Secrets: []webhook.Source{source}, SecretHeaders: map[string]webhook.Source{"X-Token": source},
	})
	for i, change := range []func(string){rewrite, rewrite, mount} {
		token := fmt.Sprint("token-", i+1)
		change(token)
		_, err := step.Lookup(t.Context(), call("{}"))
		Must(t, err)
		_, err = step.Do(t.Context(), call("{}", "x_token", "the event's"))
		Must(t, err)
		lookup, post := server.requests()[2*i], server.requests()[2*i+1]
		Equal(t, []string{lookup.header.Get("X-Token"), post.header.Get("X-Token"), post.header.Get("X_token")}, []string{token, token, ""})
		Equal(t, []bool{post.isSignedWith(token), post.isSignedWith(fmt.Sprint("token-", i))}, []bool{true, false})
	}
}

func TestNothingIsSentWithoutItsSecret(t *testing.T) {
	t.Parallel()
	server := newAPI(t, always(200))
	for _, c := range []struct {
		header        bool
		content, want string
	}{
		{false, "gone", "secret: open"},
		{false, "", "is empty"},
		{false, "whsec_", "not base64"},
		{false, whsec("a key") + "\nwhsec_hunter2!", "not base64"},
		{true, "gone", "header X-Token: open"},
		{true, "\n", "is empty"},
		{true, "hunter2\nhunter3", "line break"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			path := WriteFile(t, "a secret")
			cfg := webhook.Config{URL: server.URL, LookupURL: server.URL + "/{key}", Secret: "another", Secrets: []webhook.Source{webhook.File(path)}}
			if c.header {
				cfg.Secrets, cfg.SecretHeaders = nil, map[string]webhook.Source{"X-Token": webhook.File(path)}
			}
			step := newStep(t, cfg)
			Must(t, os.WriteFile(path, []byte(c.content), 0o600))
			if c.content == "gone" {
				Must(t, os.Remove(path))
			}
			_, err := step.Do(t.Context(), call("{}"))
			Fails(t, err, c.want)
			Equal(t, retry.Classify(err), retry.Failure{Err: err, Class: retry.ClassTransient, Commit: retry.NotCommitted, NotSent: true})
			Equal(t, strings.Contains(err.Error(), "hunter2"), false)
			if c.header {
				_, err = step.Lookup(t.Context(), call("{}"))
				Fails(t, err, c.want)
			}
			Equal(t, server.lines(), nil)
			_, err = webhook.New(cfg)
			Fails(t, err, c.want)
		})
	}
}

func TestASecretThatAReplyRepeatsIsNotKept(t *testing.T) {
	t.Parallel()
	echo := "old-token/new-token/fixed-key/" + strings.TrimRight(whsec("signing key"), "=") + "/in-the-url/tenant-7"
	const want = "[secret]/[secret]/[secret]/whsec_[secret]/[secret]/tenant-7"
	server := newAPI(t, func(w http.ResponseWriter, n int) {
		switch n {
		case 1:
			w.Header().Set("Location", echo)
		case 2:
			_, _ = fmt.Fprintf(w, `{"id": %q}`, echo)
		default:
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = fmt.Fprintf(conn, "%s\r\n\r\n", echo)
				_ = conn.Close()
			}
		}
	})
	token := "Bearer old-token"
	step := newStep(t, webhook.Config{
		URL: strings.Replace(server.URL, "//", "//me:in-the-url@", 1), LookupURL: server.URL + "/{key}", Secret: whsec("signing key"),
		Headers:       map[string]string{"X-Api-Key": "fixed-key", "X-Tenant": "tenant-7"},
		SecretHeaders: map[string]webhook.Source{"X-Pass": func(context.Context) (string, error) { return token, nil }},
	})
	token = `Token token="new-token"`
	result, err := step.Do(t.Context(), call("{}"))
	Must(t, err)
	found, err := step.Lookup(t.Context(), call("{}"))
	Must(t, err)
	Equal(t, []string{result.Destination, found.Result.Destination}, []string{want, want})
	_, err = step.Do(t.Context(), call("{}"))
	Fails(t, err, want)
	Equal(t, retry.Classify(err).Commit, retry.MaybeCommitted)
}
