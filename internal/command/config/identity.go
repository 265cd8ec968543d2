package config

import "github.com/onceward/onceward/inbox"

// Identity is [inbox.Identity].
type Identity struct {
	RequestID Places    `yaml:"request_id"`
	Revision  string    `yaml:"revision"`
	Operation string    `yaml:"operation"`
	Type      string    `yaml:"type"`
	Headers   Encodings `yaml:"headers"`
}

// Places is one place in a record, or a list of them.
type Places []string

func (p *Places) fromText(place string) error { //nolint:unparam // shorthand needs the result
	// An empty value, as of a variable that is not set, leaves the default.
	if place != "" {
		*p = Places{place}
	}
	return nil
}

// Encodings has the encoding of each header, or one encoding for all headers.
type Encodings map[string]string

func (e *Encodings) fromText(encoding string) error { //nolint:unparam // shorthand needs the result
	if encoding != "" {
		*e = Encodings{"*": encoding}
	}
	return nil
}

func (i Identity) settings() inbox.Identity {
	id := inbox.Identity{Revision: inbox.Locator(i.Revision), Operation: inbox.Locator(i.Operation), Type: inbox.Locator(i.Type)}
	if i.RequestID != nil {
		places := make([]inbox.Locator, len(i.RequestID))
		for n, place := range i.RequestID {
			places[n] = inbox.Locator(place)
		}
		id.RequestID = inbox.FromAll(places...)
	}
	if i.Headers != nil {
		id.Headers = map[string]inbox.HeaderEncoding{}
		for name, encoding := range i.Headers {
			id.Headers[name] = inbox.HeaderEncoding(encoding)
		}
	}
	return id
}
