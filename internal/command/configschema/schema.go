// Package configschema derives the JSON Schema of the configuration file from [config.File].
//
// The schema knows each setting's form, and not how settings fit together. It is of draft 7, which editors support best.
package configschema

//go:generate sh -c "go run ../../../cmd/onceward config schema > ../../../docs/onceward.schema.json"

import (
	"encoding/json"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/command/config"
)

// schema has the keywords that are used here.
type schema struct {
	Dialect       string             `json:"$schema,omitempty"`
	Ref           string             `json:"$ref,omitempty"`
	Title         string             `json:"title,omitempty"`
	Description   string             `json:"description,omitempty"`
	Type          []string           `json:"type,omitempty"`
	Enum          []string           `json:"enum,omitempty"`
	Pattern       string             `json:"pattern,omitempty"`
	Minimum       *int               `json:"minimum,omitempty"`
	Maximum       *int               `json:"maximum,omitempty"`
	Items         *schema            `json:"items,omitempty"`
	Properties    map[string]*schema `json:"properties,omitempty"`
	Additional    *schema            `json:"additionalProperties,omitempty"`
	PropertyNames *schema            `json:"propertyNames,omitempty"`
	Required      []string           `json:"required,omitempty"`
	AllOf         []*schema          `json:"allOf,omitempty"`
	AnyOf         []*schema          `json:"anyOf,omitempty"`
	If            *schema            `json:"if,omitempty"`
	Then          *schema            `json:"then,omitempty"`
	Else          *schema            `json:"else,omitempty"`
	Definitions   map[string]*schema `json:"definitions,omitempty"`

	never bool
}

// MarshalJSON writes the schema that nothing matches as false, for which editors have their clearest message.
func (s *schema) MarshalJSON() ([]byte, error) {
	if s.never {
		return []byte("false"), nil
	}
	type keywords schema
	var out strings.Builder
	e := json.NewEncoder(&out)
	e.SetEscapeHTML(false)
	err := e.Encode((*keywords)(s))
	return []byte(out.String()), err
}

// Write prints the schema.
func Write(out io.Writer) error {
	root := section(reflect.TypeFor[config.File]())
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "Onceward's configuration"
	root.Definitions = scalars()
	e := json.NewEncoder(out)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(root)
}

func typed(types ...string) *schema   { return &schema{Type: types} }
func anyOf(forms ...*schema) *schema  { return &schema{AnyOf: forms} }
func ref(name string) *schema         { return &schema{Ref: "#/definitions/" + name} }
func matching(pattern string) *schema { return &schema{Type: []string{"string"}, Pattern: pattern} }

// scalars has the forms of a single value. The file's reader takes every one as text first, so a number may be in quotes.
func scalars() map[string]*schema {
	const amount = `([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h)`
	zero := &schema{Type: []string{"integer"}, Minimum: new(0), Maximum: new(0)}
	return map[string]*schema{
		"deferred": {
			Description: "Nothing, which leaves the default; or text with ${VAR}, ${VAR:-default} or ${file:PATH} in it.",
			Type:        []string{"null", "string"}, Pattern: `(^|[^$])\$\{([A-Za-z_][A-Za-z0-9_]*(:-[^}]*)?|file:[^}]+)\}`,
		},
		"text":     typed("string", "number", "boolean", "null"),
		"integer":  anyOf(typed("integer"), matching(`^[+-]?[0-9]+$`), ref("deferred")),
		"number":   anyOf(typed("number"), matching(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$`), ref("deferred")),
		"boolean":  anyOf(typed("boolean"), matching(`^([01tTfF]|true|True|TRUE|false|False|FALSE)$`), &schema{Type: []string{"integer"}, Minimum: new(0), Maximum: new(1)}, ref("deferred")),
		"duration": anyOf(matching(`^(0|[0-9]{1,5}d|([0-9]{1,5}d)?(`+amount+`)+)$`), zero, ref("deferred")),
	}
}

// of returns the schema of a setting. Its choices are those of each single value in it.
func of(t reflect.Type, choices config.Choices) *schema {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return ref("duration")
	case t == reflect.TypeFor[config.ReplyFields]():
		value := typed("string", "number", "boolean", "null")
		return &schema{Type: []string{"object"}, Additional: anyOf(value, &schema{Type: []string{"array"}, Items: value})}
	case config.DecodesItself(t):
		return ref("text")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return of(t.Elem(), choices)
	case reflect.Struct:
		return withShorthand(section(t), t, choices)
	case reflect.Slice:
		item := of(t.Elem(), choices)
		if t.Elem().Kind() == reflect.Struct && !config.DecodesItself(t.Elem()) {
			return &schema{Type: []string{"array", "null"}, Items: item}
		}
		return anyOf(&schema{Type: []string{"array"}, Items: item}, item)
	case reflect.Map:
		names := &schema{Type: []string{"object", "null"}, Additional: of(t.Elem(), choices)}
		if t.Key().Kind() == reflect.Int {
			names.PropertyNames = ref("integer")
		}
		return withShorthand(names, t, choices)
	case reflect.String:
		return oneOf(choices)
	case reflect.Int, reflect.Int64:
		return ref("integer")
	case reflect.Float64:
		return ref("number")
	case reflect.Bool:
		return ref("boolean")
	}
	panic("configschema: no schema for " + t.String())
}

func oneOf(choices config.Choices) *schema {
	if choices.Values == nil {
		return ref("text")
	}
	others := `^$`
	if choices.AnyCase {
		// A schema's patterns have no flag for letter case.
		letter := regexp.MustCompile(`[A-Za-z]`)
		others = `^(|` + letter.ReplaceAllStringFunc(strings.Join(choices.Values, "|"), func(l string) string {
			return "[" + strings.ToUpper(l) + strings.ToLower(l) + "]"
		}) + `)$`
	}
	return anyOf(&schema{Enum: choices.Values}, matching(others), ref("deferred"))
}

// withShorthand lets a single value stand for a set of fields, where the file's reader does.
func withShorthand(fields *schema, t reflect.Type, choices config.Choices) *schema {
	if !config.HasShorthand(t) {
		return fields
	}
	switch t {
	case reflect.TypeFor[config.TLS]():
		return anyOf(fields, ref("boolean"))
	case reflect.TypeFor[config.Retry]():
		return anyOf(fields, &schema{Enum: []string{"patient", "quick", "read"}}, ref("deferred"))
	case reflect.TypeFor[config.Handler]():
		// Every other type needs a setting.
		return anyOf(fields, &schema{Enum: []string{"reviewqueue"}}, ref("deferred"))
	}
	return anyOf(fields, oneOf(choices))
}

const mergeKey = "<<"

// section returns the schema of a struct.
func section(t reflect.Type) *schema {
	s := &schema{Type: []string{"object", "null"}, Additional: &schema{never: true}, Properties: map[string]*schema{
		mergeKey: {Description: "Takes the fields of an anchor, or of a list of them.", Type: []string{"object", "array"}},
	}}
	for _, field := range config.Fields(t) {
		name := field.Tag.Get("yaml")
		property := of(field.Type, config.ChoicesOf(t, name))
		if property.Ref != "" {
			// Draft 7 ignores whatever stands beside a reference.
			property = &schema{AllOf: []*schema{property}}
		}
		property.Description = descriptions[t.Name()+"."+name]
		s.Properties[name] = property
	}
	switch t {
	case reflect.TypeFor[config.Consumer]():
		s.AllOf = []*schema{requiring("name", "handler"), anyOf(requiring("topics"), requiring("topic_pattern"))}
	case reflect.TypeFor[config.Notify]():
		s.AllOf = []*schema{anyOf(requiring("webhook"), requiring("webhook_file"))}
	case reflect.TypeFor[config.SchemaRegistry]():
		s.AllOf = []*schema{requiring("url")}
	case reflect.TypeFor[config.Handler]():
		s.AllOf = handlerRules(t)
	}
	return s
}

// requiring asks nothing of a section with a merge key, for a validator that does not resolve those.
func requiring(names ...string) *schema {
	return &schema{If: &schema{Required: []string{mergeKey}}, Else: &schema{Required: names}}
}

// handlerRules gives each type its own settings, by the tag that the file's reader goes by.
func handlerRules(t reflect.Type) []*schema {
	required := map[string]string{"sql": "statement", "webhook": "url", "forward": "topic"}
	rules := []*schema{requiring("type")}
	for _, kind := range config.ChoicesOf(t, "type").Values {
		own := []string{mergeKey}
		for _, field := range config.Fields(t) {
			if slices.Contains([]string{"", kind}, field.Tag.Get("for")) {
				own = append(own, field.Tag.Get("yaml"))
			}
		}
		then := &schema{PropertyNames: &schema{Enum: own}}
		if name, ok := required[kind]; ok {
			then.AllOf = []*schema{requiring(name)}
		}
		rules = append(rules, &schema{If: &schema{Required: []string{"type"}, Properties: map[string]*schema{"type": {Enum: []string{kind}}}}, Then: then})
	}
	return rules
}
