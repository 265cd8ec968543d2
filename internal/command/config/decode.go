package config

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/internal/base/text"
)

const maxMerges = 16

// shorthand is a struct or a map that may be written as a single value instead.
type shorthand interface{ fromText(string) error }

// selfDecoder is a value that needs more of its node than the text, such as its type or the files that it names.
type selfDecoder interface {
	fromNode(node *yaml.Node, name string) error
}

// decode fills target from node. The yaml package's own decoder cannot both read ${VAR} and refuse
// unknown fields, and its errors quote values, which may be secret.
func decode(node *yaml.Node, target reflect.Value, name string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if self, ok := reflect.TypeAssert[selfDecoder](target.Addr()); ok {
		return self.fromNode(node, name)
	}
	if node.Tag == "!!null" {
		// A section that switches something on does so even when it is empty, as tls: must.
		if target.Kind() == reflect.Pointer && target.Type().Elem().Kind() == reflect.Struct {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return nil
	}
	if short, ok := reflect.TypeAssert[shorthand](target.Addr()); ok && node.Kind == yaml.ScalarNode {
		value, err := expand(node)
		if err != nil {
			return err
		}
		if err := short.fromText(value); err != nil {
			return errorAt(node, "%s: %w", name, err)
		}
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return decode(node, target.Elem(), name)
	case reflect.Struct:
		if line := target.FieldByName("Line"); line.IsValid() {
			line.SetInt(int64(node.Line))
		}
		return decodeFields(node, target, name, map[string]bool{}, 0)
	case reflect.Slice:
		return decodeList(node, target, name)
	case reflect.Map:
		return decodeMap(node, target, name)
	default:
		return decodeScalar(node, target, name)
	}
}

// decodeFields skips the fields in set, which a mapping that merges this one has given already.
func decodeFields(node *yaml.Node, target reflect.Value, name string, set map[string]bool, depth int) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.MappingNode || depth > maxMerges {
		return errorAt(node, "%s must be a set of fields: %s", name, fieldNames(target.Type()))
	}
	var merged []*yaml.Node
	here := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		field, known := fieldByTag(target, key.Value)
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case !known && value.Tag == "!!null" && node.Style == yaml.FlowStyle:
			// This is what the rest of an unquoted secret looks like, so it is not repeated.
			return errorAt(key, "text in %s is not a field and its value; put a space after a colon, and quotes round a value with a comma", name)
		case !known:
			return errorAt(key, "unknown field %.40q in %s, which has: %s", key.Value, name, fieldNames(target.Type()))
		case here[key.Value]:
			return errorAt(key, "%s is given twice", key.Value)
		case !set[key.Value]:
			if err := decode(value, field, key.Value); err != nil {
				return err
			}
		}
		here[key.Value], set[key.Value] = true, true
	}
	for _, other := range merged {
		if err := decodeFields(other, target, name, set, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func fieldByTag(target reflect.Value, tag string) (reflect.Value, bool) {
	for _, field := range reflect.VisibleFields(target.Type()) {
		if tag != "" && field.Tag.Get("yaml") == tag {
			return target.FieldByIndex(field.Index), true
		}
	}
	return reflect.Value{}, false
}

func fieldNames(t reflect.Type) string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if tag := field.Tag.Get("yaml"); tag != "" {
			names = append(names, tag)
		}
	}
	return strings.Join(names, ", ")
}

// decodeList reads a lone value as a list of one.
func decodeList(node *yaml.Node, target reflect.Value, name string) error {
	items := node.Content
	switch node.Kind {
	case yaml.ScalarNode:
		items = []*yaml.Node{node}
	case yaml.SequenceNode:
	default:
		return errorAt(node, "%s must be a list", name)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(item, target.Index(i), "an item of "+name); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(node *yaml.Node, target reflect.Value, name string) error {
	if node.Kind != yaml.MappingNode {
		return errorAt(node, "%s must be a set of names and values", name)
	}
	target.Set(reflect.MakeMap(target.Type()))
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		if err := cmp.Or(decode(node.Content[i], key, "a name in "+name), decode(node.Content[i+1], value, "a value in "+name)); err != nil {
			return err
		}
		if target.MapIndex(key).IsValid() {
			return errorAt(node.Content[i], "%s has %v twice", name, key)
		}
		target.SetMapIndex(key, value)
	}
	return nil
}

func decodeScalar(node *yaml.Node, target reflect.Value, name string) error {
	if node.Kind != yaml.ScalarNode {
		return errorAt(node, "%s must be a single value", name)
	}
	value, err := expand(node)
	if err != nil {
		return err
	}
	var want string
	switch into := target.Addr().Interface().(type) {
	case *string:
		*into = value
	case *time.Duration:
		*into, err = text.ParseDuration(value)
		want = text.DurationForms
	case *int:
		*into, err = strconv.Atoi(value)
		want = "a whole number"
	case *int64:
		*into, err = strconv.ParseInt(value, 10, 64)
		want = "a whole number"
	case *float64:
		*into, err = strconv.ParseFloat(value, 64)
		want = "a number"
	case *bool:
		*into, err = strconv.ParseBool(value)
		want = "true or false"
	default:
		panic("config: no decoder for " + target.Type().String())
	}
	if err != nil {
		return errorAt(node, "%s must be %s", name, want)
	}
	return nil
}

var variable = regexp.MustCompile(`\$?\$\{(?:([A-Za-z_]\w*)(:-[^}]*)?|file:([^}]+))\}`)

// expand replaces ${VAR}, ${VAR:-default} and ${file:PATH}. It works on parsed values, so what the environment
// holds can never be read as YAML. $${VAR} stands for the text ${VAR}.
func expand(node *yaml.Node) (value string, err error) {
	value = variable.ReplaceAllStringFunc(node.Value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		parts := variable.FindStringSubmatch(reference)
		if path := parts[3]; path != "" {
			secret, unreadable := readSecret(path)
			if unreadable != nil && err == nil {
				err = errorAt(node, "%w", unreadable)
			}
			return secret
		}
		found, isSet := os.LookupEnv(parts[1])
		if fallback, hasDefault := strings.CutPrefix(parts[2], ":-"); hasDefault && found == "" {
			return fallback
		}
		if !isSet && err == nil {
			err = errorAt(node, "the environment variable %s is not set", parts[1])
		}
		return found
	})
	return value, err
}

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", node.Line, fmt.Errorf(format, args...))
}
