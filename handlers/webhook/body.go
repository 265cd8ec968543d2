package webhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/canon"
)

// value is a JSON value in a reply, or the start of one if the reply was cut short.
type value []byte

// member is a field of an object.
type member struct {
	name  string
	value value
}

func (v value) decoder() *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(canon.TrimBOM(v)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (v value) kind() jsontext.Kind { return v.decoder().PeekKind() }

func (v value) isWhole() bool {
	return jsontext.Value(canon.TrimBOM(v)).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// isEmpty reports a value that servers use to say "nothing": null, false, 0, "", [] and {}.
func (v value) isEmpty() bool {
	var compact bytes.Buffer
	return json.Compact(&compact, canon.TrimBOM(v)) == nil && slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, compact.String())
}

func (v value) isEmptyList() bool { return v.kind() == '[' && v.isEmpty() }

// isMissing reports a field that refers to nothing. The number 0 can be an id.
func (v value) isMissing() bool { return v == nil || v.isEmpty() && v.kind() != '0' }

// reference returns a string's content or a number's digits, and otherwise "".
func (v value) reference() string {
	if canon.Value(v).IsNumber() {
		return string(v)
	}
	text, _ := canon.Value(v).Text()
	return text
}

// membersOf returns an object's fields, as far as they can be read whole.
func membersOf(object value) (members []member) {
	in := object.decoder()
	if token, err := in.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for in.PeekKind() == '"' {
		token, err := in.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		v, err := in.ReadValue()
		// A number at the very end may have lost some of its digits.
		if err != nil || v.Kind() == '0' && int(in.InputOffset()) == len(canon.TrimBOM(object)) {
			break
		}
		members = append(members, member{name, value(v.Clone())})
	}
	return members
}

// firstTwo returns the start of a list, which is enough to tell none, one and several apart.
func firstTwo(list value) (elements []value) {
	in := list.decoder()
	if token, err := in.ReadToken(); err != nil || token.Kind() != '[' {
		return nil
	}
	for len(elements) < 2 && in.PeekKind() != ']' {
		v, err := in.ReadValue()
		if err != nil {
			break
		}
		elements = append(elements, value(v.Clone()))
	}
	return elements
}

// fieldAt follows a dotted path, and returns nil if it leads nowhere.
func fieldAt(v value, path string) value {
	for name := range strings.SplitSeq(path, ".") {
		members := membersOf(v)
		v = nil
		for _, m := range members {
			if m.name == name {
				v = m.value
			}
		}
	}
	return v
}

var (
	// bookkeeping names the fields that an API sends whether or not it found anything, in lower case and without _.
	bookkeeping = regexp.MustCompile(`^(id|key|query|(request|trace)id|ok|success|errors?|code|message|msg|detail|jsonrpc|typename|object|kind|` +
		`url|links|meta|took|timestamp|(total|per|has|next|prev|previous|current)?(count|total|pages?|page(size|token|info)|limit|offset|cursor|more)?)$`)
	// refusal matches a status or a sentence that begins by saying no.
	refusal = regexp.MustCompile(`(?i)^([a-z0-9']+[ _]){0,3}(error|fail|failed|failure|not.?(found|exists?)|no.(such|match|records?|results?)|` +
		`missing|unknown|invalid|unauthori[sz]ed|forbidden|denied|sign.in|log.?in)(\b|_)`)
	errorStatus = regexp.MustCompile(`^[45]\d\d$`)
	// emptyMarkup matches the parts of XML that hold no content.
	emptyMarkup = regexp.MustCompile(`(?s)<\?.*?\?>|<!--.*?-->|</?[\w:.-]+(\s+(xmlns[\w:]*="[^"]*"|[\w-]+="0?"))*\s*/?>`)
)

// saysNo reports text or XML that is a refusal, or has nothing in it.
func (v value) saysNo() bool {
	text := cmp.Or(v.reference(), string(canon.TrimBOM(v)))
	if strings.HasPrefix(text, "<") {
		text = strings.TrimSpace(emptyMarkup.ReplaceAllString(text, "\n"))
	}
	return len(v) > 0 && text == "" || refusal.MatchString(text)
}

func (m member) isBookkeeping() bool {
	name := strings.ToLower(strings.ReplaceAll(m.name, "_", ""))
	// A status such as "paid" is the record's own.
	return bookkeeping.MatchString(name) || name == "status" && slices.Contains([]string{"", "ok", "success", "200", "error"}, strings.ToLower(m.value.reference()))
}

func (m member) wraps() bool { return m.name == "data" || m.name == "result" || m.name == "results" }

// isEnvelope reports an object with a place for a result or an error, and only bookkeeping beside it.
func isEnvelope(members []member) bool {
	return slices.ContainsFunc(members, func(m member) bool { return m.wraps() || m.isBookkeeping() && m.reportsError() }) &&
		!slices.ContainsFunc(members, func(m member) bool { return !m.wraps() && !m.isBookkeeping() })
}

// reportsError knows the usual ways in which an API that always answers 200 says that it failed.
func (m member) reportsError() bool {
	switch strings.ToLower(strings.ReplaceAll(m.name, "_", "")) {
	case "error", "errors":
		return !m.value.isEmpty()
	case "errorcode", "errcode", "errortype", "errormessage", "errormsg", "errmsg", "errordescription":
		return !m.value.isEmpty() && !slices.Contains([]string{"0", "ok", "none", "success"}, strings.ToLower(m.value.reference()))
	case "ok", "success", "authenticated":
		return m.value.kind() == 'f'
	case "name", "type", "reason":
		// Only a code in capitals counts, since a record may have any name.
		return m.value.reference() == strings.ToUpper(m.value.reference()) && strings.Contains(m.value.reference(), "_") && m.value.saysNo()
	case "status", "code":
		return m.value.saysNo() || errorStatus.MatchString(m.value.reference())
	}
	return false
}

// denies reports a field that says that nothing was found.
func (m member) denies() bool {
	return m.reportsError() || (strings.EqualFold(m.name, "found") || strings.EqualFold(m.name, "exists")) && m.value.isEmpty()
}

// isHTML needs markup in the body, since Flask, Express and PHP call any text or JSON text/html.
func isHTML(reply Reply) bool {
	body := value(canon.TrimBOM(reply.Body))
	switch media, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type")); {
	case body.kind() == '{', body.kind() == '[', body.isWhole():
		return false
	case media == "text/html", media == "application/xhtml+xml":
		return bytes.ContainsRune(body, '<')
	case strings.HasSuffix(media, "xml"):
		return false
	}
	return strings.HasPrefix(http.DetectContentType(body), "text/html")
}
