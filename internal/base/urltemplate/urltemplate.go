// Package urltemplate puts an entry's values in a URL, so that they can change neither its host nor the path around them.
//
// Escaping alone does not do that. A proxy may decode a path, resolve its dot segments and merge its slashes, and
// the server behind it may do so again. A value that could leave its place that way is refused.
package urltemplate

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Placeholder stands for a value.
type Placeholder string

// These are all the placeholders. Any other text in braces is part of the URL.
const (
	RequestID Placeholder = "{request_id}"
	Key       Placeholder = "{key}"
	Revision  Placeholder = "{revision}"
)

var placeholders = [...]Placeholder{RequestID, Key, Revision}

// Values has the text for each placeholder.
type Values map[Placeholder]string

// Template is an http or https URL, which may have placeholders in its path and its query.
type Template struct {
	// The path begins with its slash, and the query with its question mark.
	origin, path, query string
}

// Parse checks a template. Its errors follow the setting's name, and never quote the URL, which may hold a secret.
func Parse(text string) (Template, error) {
	sent, fragment, _ := strings.Cut(text, "#")
	t := split(sent)
	for _, p := range placeholders {
		if strings.Contains(t.origin, string(p)) || strings.Contains(fragment, string(p)) {
			return Template{}, fmt.Errorf("must have %s in its path or query, and not in its host, scheme, user, port or fragment", p)
		}
		if endsInHalfAnEscape(sent, p) {
			return Template{}, fmt.Errorf("has a %% that %s would complete; write a percent sign as %%25", p)
		}
	}
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return Template{}, errors.New("must be an http:// or https:// URL")
	}
	return t, nil
}

func split(text string) (t Template) {
	if at := strings.IndexByte(text, '?'); at >= 0 {
		text, t.query = text[:at], text[at:]
	}
	_, afterScheme, _ := strings.Cut(text, "://")
	if at := strings.IndexByte(afterScheme, '/'); at >= 0 {
		t.path = afterScheme[at:]
	}
	t.origin = strings.TrimSuffix(text, t.path)
	return t
}

func endsInHalfAnEscape(text string, p Placeholder) bool {
	parts := strings.Split(text, string(p))
	return slices.ContainsFunc(parts[:len(parts)-1], func(before string) bool { return strings.Contains(before[max(0, len(before)-2):], "%") })
}

// Has reports whether the template uses the placeholder.
func (t Template) Has(p Placeholder) bool { return t.InPath(p) || strings.Contains(t.query, string(p)) }

// InPath reports whether the template has the placeholder in its path.
func (t Template) InPath(p Placeholder) bool { return strings.Contains(t.path, string(p)) }

// Unknown returns the first text that looks like a placeholder, or like half of one, and is none. It is "" if there is no such text.
func (t Template) Unknown() string {
	for _, found := range regexp.MustCompile(`\{\{? *[A-Za-z_][\w.: -]{0,30}\}\}?`).FindAllString(t.path+t.query, -1) {
		// A placeholder may be the last thing in a JSON object.
		if !slices.ContainsFunc(placeholders[:], func(p Placeholder) bool { return strings.HasPrefix(found, string(p)) }) {
			return found
		}
	}
	digits := Values{RequestID: "0", Key: "0", Revision: "0"}
	if half := regexp.MustCompile(`\{ *[A-Za-z_]\w{0,30}|(?i:request.?id|key|revision) *\}`).FindString(fill(t.path+t.query, digits)); half != "" {
		return half
	}
	// Only a query has a use for other braces, as in JSON.
	return regexp.MustCompile(`[{}]`).FindString(fill(t.path, digits))
}

// Expand returns the URL for these values, which should have passed [Template.Check].
func (t Template) Expand(values Values) string {
	path := t.path
	if slices.ContainsFunc(placeholders[:], t.InPath) {
		path = escapeStrays(fill(path, values))
	}
	return t.origin + path + fill(t.query, values)
}

func fill(text string, values Values) string {
	var pairs []string
	for _, p := range placeholders {
		pairs = append(pairs, string(p), Escape(values[p]))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Escape writes a space as %20, which means one both in a path and in a query.
func Escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

// escapeStrays escapes what a path cannot hold. Given one such byte, net/url would decode
// the whole path and encode it again, which turns a value's %2F into a slash.
func escapeStrays(path string) string {
	var out strings.Builder
	for i := range len(path) {
		if b := path[i : i+1]; strings.ContainsAny(b, "/%!$&'()*+,;=:@[]") {
			out.WriteString(b)
		} else {
			out.WriteString(Escape(b))
		}
	}
	return out.String()
}

// Check says why the values cannot be sent safely, if they cannot. The query can hold any value.
func (t Template) Check(values Values) error {
	for segment := range strings.SplitSeq(t.path, "/") {
		for _, p := range placeholders {
			if !strings.Contains(segment, string(p)) {
				continue
			}
			switch value := strings.TrimSpace(decodeFully(values[p])); {
			case hasDotSegment(decodeFully(fill(segment, values))):
				return fmt.Errorf("%s would make a . or .. segment in the path, which a server may resolve to another path", p)
			case value == "", strings.ContainsAny(value[:1], `/\;`), strings.ContainsAny(value[len(value)-1:], `/\`):
				return fmt.Errorf(`%s is blank, begins with / \ or ; or ends with / or \, which a server may drop from the path`, p)
			}
		}
	}
	return nil
}

// hasDotSegment knows that some servers take \ for /, end a name at ; ? # or NUL, and trim its spaces.
func hasDotSegment(decoded string) bool {
	for name := range strings.FieldsFuncSeq(decoded, func(r rune) bool { return r == '/' || r == '\\' }) {
		if end := strings.IndexAny(name, ";?#\x00"); end >= 0 {
			name = name[:end]
		}
		if name = strings.TrimSpace(name); name == "." || name == ".." {
			return true
		}
	}
	return false
}

// decodeFully gives what is left after any number of servers have decoded the text. It keeps a % that begins no escape.
func decodeFully(text string) string {
	var out []byte
	for _, b := range []byte(text) {
		out = append(out, b)
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			decoded, err := strconv.ParseUint(string(out[n-2:]), 16, 8)
			if err != nil {
				break
			}
			out = append(out[:n-3], byte(decoded))
		}
	}
	return string(out)
}
