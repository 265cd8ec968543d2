package config

import (
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/rig/testenv"
)

func parseWebhook(settings string) (File, error) {
	return Parse([]byte("consumers:\n  - name: a\n    topics: t\n    handler:\n      type: webhook\n      url: http://pay.example/{tenant}\n      " + settings))
}

func TestAFieldOfAReplyKeepsItsType(t *testing.T) {
	t.Parallel()
	file, err := parseWebhook(`succeeded_if: {a: True, b: "true", c: [90071992547409931234567, 0.10, paid, yes], d: null, e: "${UNSET_IN_TEST:-1}"}`)
	testenv.Must(t, err)
	testenv.Equal(t, file.Consumers[0].Handler.SucceededIf, ReplyFields{
		"a": "[true]", "b": `["true"]`, "c": `[90071992547409931234567,0.10,"paid","yes"]`, "d": "[null]", "e": `["1"]`,
	})
}

func TestTheWebhooksSettingsAreChecked(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"method: FETCH":                                    `method must be POST, PUT, PATCH or DELETE, not "FETCH"`,
		"method: POST":                                     "url has {tenant}",
		"succeeded_if: {}":                                 "line 7: succeeded_if names no field",
		"rejected_if:":                                     "line 7: rejected_if names no field",
		"tombstone_method: PUT":                            "tombstone_method must be DELETE",
		"succeeded_if: true":                               "line 7: succeeded_if must be a set of names and values",
		"succeeded_if: {ok:true}":                          "line 7: a value in succeeded_if is missing",
		"succeeded_if: {a: {ok: true}}":                    "name an inner field with dots",
		"rejected_if: {code: 007}":                         "put it in quotes",
		"secret: {old: hunter2}":                           "secret must be a list",
		"secret: [a, 'whsec_hunter2!']":                    "is not base64",
		"secret: ${file:" + t.TempDir() + "/no}":           "line 7: open",
		"secret: ${file:" + testenv.WriteFile(t, "") + "}": "is empty",
	} {
		_, err := parseWebhook(settings)
		testenv.Fails(t, err, want)
		testenv.Equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestOnlyAFileInASecretIsReadAgain(t *testing.T) {
	t.Parallel()
	path := testenv.WriteFile(t, "old\n")
	file, err := parseWebhook(strings.ReplaceAll(`secret: ["${UNSET_IN_TEST:-}", null, "$${file:P} ${UNSET_IN_TEST:-a} ${file:P}:${file:P}."]`, ":P", ":"+path))
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(path, []byte("${NEW}\n"), 0o600))
	sources := file.Consumers[0].Handler.secrets()
	testenv.Equal(t, len(sources), 1)
	got, err := sources[0](t.Context())
	testenv.Must(t, err)
	testenv.Equal(t, got, "${file:"+path+"} a ${NEW}:${NEW}.")
}

func TestBracesThatCannotBeRefusedGetAWarning(t *testing.T) {
	t.Parallel()
	file, err := parseWebhook("")
	testenv.Must(t, err)
	var logged testenv.Buffer
	testenv.Must(t, file.Consumers[0].CheckAgainst(t.Context(), nil, slog.New(slog.NewTextHandler(&logged, nil))))
	testenv.Contains(t, logged.String(), "sent as it is", "consumer=a")
}
