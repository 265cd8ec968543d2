package urltemplate

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAPlaceholderIsOnlyInThePathOrTheQuery(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"{key}://hunter2/":              "{key} in its path or query",
		"http://{request_id}.hunter2/":  "{request_id} in its path or query",
		"http://hunter2{request_id}":    "not in its host",
		"http://hunter2{key}?a=/b":      "not in its host",
		"http://hunter2:{revision}/":    "{revision} in its path or query",
		"http://{key}:hunter2@host/":    "user",
		`http://hunter2\{key}`:          "not in its host",
		"http://hunter2/#/{key}":        "fragment",
		"http://hunter2/%2{request_id}": "would complete",
		"http://hunter2/?a=%{key}":      "would complete",
		"ftp://hunter2/{key}":           "must be an http",
		"http:///hunter2/{key}":         "must be an http",
	} {
		_, err := Parse(text)
		Fails(t, err, want)
		Equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestValuesAreEscapedOrRefused(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"/o/{request_id}/r/{revision}?k={key}", "O-17", "/o/O-17/r/3?k=a%7Cb"},
		{"/o/{request_id}", `a/b?c#d;e\f@g:h%2F é+`, "/o/a%2Fb%3Fc%23d%3Be%5Cf%40g%3Ah%252F%20%C3%A9%2B"},
		{"/o/{request_id}", "{revision}", "/o/%7Brevision%7D"},
		{"/o/{request_id}", "#1001", "/o/%231001"},
		{"/o/{request_id}", "a..b", "/o/a..b"},
		{"/o/{request_id}.json", "..", "/o/...json"},
		{"/é|/{request_id}", "a/b", "/%C3%A9%7C/a%2Fb"},
		{"/o/../p?id={request_id}&a=1", "../&a=2", "/o/../p?id=..%2F%26a%3D2&a=1"},
		{"/o/{request_id}", ".", "segment"},
		{"/o/{request_id}", "..", "segment"},
		{"/o/{request_id}", "%2e%252E", "segment"},
		{"/o/{request_id}", "a/../b", "segment"},
		{"/o/{request_id}", `a\..\b`, "segment"},
		{"/o/{request_id}", "..;x", "segment"},
		{"/o/{request_id}", "..?", "segment"},
		{"/o/{request_id}", ".. ", "segment"},
		{"/o/.{request_id}", ".", "segment"},
		{"/o/%2E{request_id}", "./a", "segment"},
		{"/o/{request_id}{request_id}", ".", "segment"},
		{"/o/{request_id}2e", "%", "segment"},
		{"/o/{request_id}/pay", "/", "may drop"},
		{"/o/{request_id}", "17%2F", "may drop"},
		{"/o/{request_id}", ";17", "may drop"},
		{"/o/{request_id}", "%20", "may drop"},
	} {
		template, err := Parse("https://host" + c[0])
		Must(t, err)
		values := Values{RequestID: c[1], Revision: "3", Key: "a|b"}
		if !strings.HasPrefix(c[2], "/") {
			Fails(t, template.Check(values), "{request_id}", c[2])
			continue
		}
		Must(t, template.Check(values))
		sent, err := url.Parse(template.Expand(values))
		Must(t, err)
		Equal(t, sent.RequestURI(), c[2])
	}
}

func TestWhatLooksLikeAPlaceholderIsFound(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"/{key}/{requestId}": "{requestId}", "/{{request_id}}": "{{request_id}}", "?a={ key }": "{ key }", "/{field:order.id}": "{field:order.id}",
		`?q={"id":"{key}"}`: "", `?q={"revision":{revision}}`: "", "/%7Bid%7D": "",
		"/o/{request_id": "{request_id", "/o/request_id}": "request_id}", "?id={requestId&v={revision}": "{requestId", "?k=key}": "key}", "/{key}}": "}",
	} {
		template, err := Parse("http://host" + text)
		Must(t, err)
		Equal(t, template.Unknown(), want)
	}
}

var (
	escaped    = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	inPlace    = regexp.MustCompile(`(?s)^/a/é/.+/z$`)
	parameters = regexp.MustCompile(`;[^/]*`)
)

// staysInPlace sends a URL through three servers, each of which decodes the path and resolves it.
func staysInPlace(t T, segment, requestID, key string) (sent bool) {
	t.Helper()
	template, err := Parse("https://me@host:8443/a/é/" + segment + "/z?p=1&id={request_id}&key={key}&q=2")
	values := Values{RequestID: requestID, Key: key, Revision: "2"}
	if err != nil || template.Check(values) != nil {
		return false
	}
	u, err := url.Parse(template.Expand(values))
	Must(t, err)
	Equal(t, []string{u.Scheme, u.User.String(), u.Host, u.Fragment}, []string{"https", "me", "host:8443", ""})
	Equal(t, u.Query(), url.Values{"p": {"1"}, "id": {requestID}, "key": {key}, "q": {"2"}})
	seen := u.EscapedPath()
	Equal(t, strings.Count(seen, "/"), 4)
	for range 3 {
		seen = escaped.ReplaceAllStringFunc(seen, func(s string) string { s, _ = url.PathUnescape(s); return s })
		for _, form := range []string{seen, strings.ReplaceAll(seen, `\`, "/"), parameters.ReplaceAllString(seen, "")} {
			if !inPlace.MatchString(path.Clean(form)) {
				t.Fatalf("%s with %q and %q is read as %q", segment, requestID, key, path.Clean(form))
			}
		}
	}
	return true
}

var segments = []string{
	"{request_id}", ".{request_id}", "{request_id}.", "%2e{request_id}", "{request_id}{key}", "{key}.{request_id}",
	"{request_id}{revision}e", "{request_id}%2F{key}", "{request_id};v=1",
}

func TestNoValueChangesTheHostOrThePathAroundIt(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{".", "..", "/", "%2F", "%2e", "%", "25", "2", "e", "?", "#", ";", `\`, "@", ":", "&", "=", " ", "+", "é", "a", "{key}"})
	value := rapid.Map(rapid.SliceOfN(pieces, 1, 4), func(parts []string) string { return strings.Join(parts, "") })
	outcomes := map[bool]int{}
	Property(t, func(t *rapid.T) {
		requestID, key := value.Draw(t, "request_id"), value.Draw(t, "key")
		for _, segment := range segments {
			outcomes[staysInPlace(t, segment, requestID, key)]++
		}
	})
	if outcomes[true] < 100 || outcomes[false] < 100 {
		t.Fatalf("too few values were sent, or too few refused: %v", outcomes)
	}
}

func FuzzValuesStayInPlace(f *testing.F) {
	for i, seed := range []string{"O-17", "..", "a/../..", "%252e", `\`, "@evil/", "a;b/.", "%"} {
		f.Add(uint8(i), seed, ".")
	}
	f.Fuzz(func(t *testing.T, segment uint8, requestID, key string) {
		staysInPlace(t, segments[int(segment)%len(segments)], requestID, key)
	})
}

func FuzzNoTemplateLetsAValueChooseTheServer(f *testing.F) {
	for _, seed := range []string{"http://h/{key}", "http://h?{request_id}", "http://u:p@h:1/a{revision}#b", "http://h{key}", "HTTP://[::1]/{ke{key}y}"} {
		f.Add(seed, "@other/")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		template, err := Parse(text)
		if err != nil {
			return
		}
		written, err := url.Parse(text)
		Must(t, err)
		sent, err := url.Parse(template.Expand(Values{RequestID: value, Key: value, Revision: value}))
		Must(t, err)
		Equal(t, []string{sent.Scheme, sent.User.String(), sent.Host}, []string{written.Scheme, written.User.String(), written.Host})
	})
}
