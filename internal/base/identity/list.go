package identity

import "strings"

const listPrefix = "list:"

var escapeItem = strings.NewReplacer(`\`, `\\`, `/`, `\/`)

// Join makes one request id of one or more values, as in acme/17. A slash or a backslash in a value
// gets a backslash before it, so two different lists never give the same text.
func Join(values ...string) string {
	var joined strings.Builder
	for i, value := range values {
		if i > 0 {
			joined.WriteByte('/')
		}
		joined.WriteString(escapeItem.Replace(value))
	}
	return joined.String()
}

// Split is the inverse of [Join]. It returns nil for text that Join never gives.
func Split(joined string) (values []string) {
	var value []byte
	for i := 0; i < len(joined); i++ {
		switch joined[i] {
		case '/':
			values, value = append(values, string(value)), value[:0]
			continue
		case '\\':
			if i++; i == len(joined) || joined[i] != '/' && joined[i] != '\\' {
				return nil
			}
		}
		value = append(value, joined[i])
	}
	return append(values, string(value))
}

// List returns the text of a locator that stands for several. A list of one is that place alone.
func List(places ...string) string {
	if len(places) == 1 && places[0] != "" {
		return places[0]
	}
	return listPrefix + Join(places...)
}
