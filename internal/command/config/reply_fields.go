package config

import (
	"encoding/json"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/handlers/webhook"
)

// ReplyFields is [webhook.Fields].
type ReplyFields map[string]replyValues

// fromNode refuses an empty setting, which would pass for a check and make none.
func (f *ReplyFields) fromNode(node *yaml.Node, name string) error {
	if node.Tag == "!!null" || node.Kind == yaml.MappingNode && len(node.Content) == 0 {
		return errorAt(node, "%s names no field; write one as in {ok: true}, or leave the setting out", name)
	}
	return decodeMap(node, reflect.ValueOf(f).Elem(), name)
}

// replyValues is a list in JSON. Each value keeps the type that it has in YAML, so true is not "true".
type replyValues string

func (v *replyValues) fromNode(node *yaml.Node, name string) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
		items = node.Content
	}
	var values []string
	for _, item := range items {
		value, err := asJSON(item, name)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	*v = replyValues("[" + strings.Join(values, ",") + "]")
	return nil
}

func asJSON(node *yaml.Node, name string) (string, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", errorAt(node, "%s must be a single value or a list of them; name an inner field with dots, as in {result.ok: true}", name)
	case node.Tag == "!!null" && node.Value == "":
		return "", errorAt(node, "%s is missing; write a field as in {ok: true}, with a space after the colon", name)
	case node.Tag == "!!null":
		return "null", nil
	case node.Tag == "!!bool", node.Tag == "!!int", node.Tag == "!!float":
		if value := strings.ToLower(node.Value); json.Valid([]byte(value)) {
			return value, nil
		}
		return "", errorAt(node, "%s is not a number as JSON writes one; if it is text, put it in quotes", name)
	}
	text, err := expand(node)
	if err != nil {
		return "", err
	}
	quoted, err := json.Marshal(text)
	return string(quoted), err
}

func (f ReplyFields) settings() webhook.Fields {
	fields := webhook.Fields{}
	for path, values := range f {
		fields[path] = json.RawMessage(values)
	}
	return fields
}
