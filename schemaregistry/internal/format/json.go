package format

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonSchema does not validate records. Their producer did, and they mean the same without the schema.
type jsonSchema struct{ title string }

func compileJSON(text string) Schema {
	var schema struct {
		Title string `json:"title"`
	}
	// A schema may be just true, and then has no title.
	_ = json.Unmarshal([]byte(text), &schema)
	return jsonSchema{schema.Title}
}

func (s jsonSchema) Decode(data []byte, options Options) ([]byte, error) {
	value := jsontext.Value(data)
	if !value.IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil, errors.New("it is not JSON")
	}
	if options.Key {
		value = value.Clone()
		if value.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false)) != nil {
			return nil, errors.New("it has a name twice")
		}
	}
	if !options.Typed || s.title == "" || value.Kind() != '{' || hasTypeField(value) {
		return value, nil
	}
	var w writer
	w.open('{')
	w.member(TypeField)
	w.text(s.title)
	members := bytes.TrimSpace(bytes.TrimSpace(value)[1:])
	if members[0] != '}' {
		w.item()
	}
	return append(w.out, members...), w.err
}

func hasTypeField(object jsontext.Value) bool {
	var members map[string]jsontext.Value
	// An object that has a name twice is left as it is too.
	return json.Unmarshal(object, &members) != nil || members[TypeField] != nil
}
