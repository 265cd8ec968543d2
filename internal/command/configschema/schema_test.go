package configschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/internal/command/config"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const root = "../../.."

var generated = sync.OnceValue(func() []byte {
	var out bytes.Buffer
	if err := Write(&out); err != nil {
		panic(err)
	}
	return out.Bytes()
})

// The compiler also holds the schema against that of its draft.
var compiled = sync.OnceValues(func() (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(generated()))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("onceward.schema.json", document)
	}
	if err != nil {
		return nil, err
	}
	return compiler.Compile("onceward.schema.json")
})

// asJSON reads YAML as an editor does: a name is always text, and so is a date.
func asJSON(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
		asJSON(child)
	}
}

func read(t *testing.T, text string) (value any) {
	t.Helper()
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(text), &node); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	asJSON(&node)
	Must(t, node.Decode(&value))
	return value
}

func validate(t *testing.T, value any) error {
	t.Helper()
	schema, err := compiled()
	Must(t, err)
	encoded, err := json.Marshal(value)
	Must(t, err)
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	Must(t, err)
	return schema.Validate(instance)
}

func TestTheCommittedSchemaIsTheGeneratedOne(t *testing.T) {
	t.Parallel()
	committed, err := os.ReadFile(root + "/docs/onceward.schema.json")
	Must(t, err)
	if !bytes.Equal(committed, generated()) {
		t.Fatal("docs/onceward.schema.json is out of date; run `go generate ./internal/command/configschema`")
	}
}

// settings returns every setting under a type, as Struct.name.
func settings(t reflect.Type) (all []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return settings(t.Elem())
	case reflect.Struct:
		for _, field := range config.Fields(t) {
			all = append(append(all, t.Name()+"."+field.Tag.Get("yaml")), settings(field.Type)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func TestEverySettingHasALineInDescriptions(t *testing.T) {
	t.Parallel()
	Equal(t, slices.Sorted(maps.Keys(descriptions)), settings(reflect.TypeFor[config.File]()))
}

// whole puts a part of a file, as the docs show one, in its place in a whole file.
func whole(part map[string]any) map[string]any {
	within := func(section reflect.Type) bool {
		for name := range part {
			if !slices.ContainsFunc(config.Fields(section), func(f reflect.StructField) bool { return f.Tag.Get("yaml") == name }) {
				return false
			}
		}
		return true
	}
	handler := map[string]any{"type": "webhook", "url": "https://example.com"}
	consumer := map[string]any{"name": "any", "topics": "any", "handler": handler}
	switch {
	case within(reflect.TypeFor[config.File]()):
		// An example of one setting leaves out the consumer's others.
		list, _ := part["consumers"].([]any)
		for i, item := range list {
			list[i] = maps.Clone(consumer)
			maps.Copy(list[i].(map[string]any), item.(map[string]any))
		}
		return part
	case within(reflect.TypeFor[config.Consumer]()):
		maps.Copy(consumer, part)
	default:
		maps.Copy(handler, part)
	}
	return map[string]any{"consumers": []any{consumer}}
}

func TestEveryExampleFitsTheSchema(t *testing.T) {
	t.Parallel()
	var blocks, files int
	check := func(path string, value any) {
		if err := validate(t, value); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	block, embedded := regexp.MustCompile("(?s)```ya?ml\n(.*?)```"), regexp.MustCompile(`(?s)onceward\.yaml: \|\n(.*?)\n---`)
	Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case filepath.Ext(path) != ".md" && filepath.Ext(path) != ".yaml":
			return nil
		}
		content, err := os.ReadFile(path)
		for _, found := range block.FindAllSubmatch(content, -1) {
			blocks++
			check(path, whole(read(t, string(found[1])).(map[string]any)))
		}
		for _, found := range embedded.FindAllSubmatch(content, -1) {
			files++
			check(path, read(t, string(found[1])))
		}
		// The chaos run's file is a template.
		if entry.Name() == "onceward.yaml" && !bytes.Contains(content, []byte("{{")) {
			files++
			check(path, read(t, string(content)))
		}
		return err
	}))
	if blocks < 30 || files < 3 {
		t.Fatalf("found only %d blocks and %d files", blocks, files)
	}
}

// loads is what a run makes of a file before it connects.
func loads(text string) error {
	file, err := config.Parse([]byte(text))
	if err == nil {
		file.Kafka.Brokers = []string{"localhost:9092"}
		_, err = file.Kafka.Settings()
	}
	return err
}

func consumerWith(settings string) string {
	return "consumers: [{name: a, topics: t, handler: reviewqueue, " + settings + "}]"
}

func webhookWith(settings string) string {
	return "consumers: [{name: a, topics: t, handler: {type: webhook, url: 'https://example.com/', " + settings + "}}]"
}

func TestTheSchemaAndTheProgramAgree(t *testing.T) {
	t.Parallel()
	for _, good := range []string{
		"", "kafka:", "grace: 1d12h", "grace: 1.5s", "grace: 0", "grace: '${UNSET:-2}s'", "version: 1.2", "isolate_gaps: 'true'", "isolate_gaps: ${UNSET:-true}",
		"relay: {batch_size: '10'}", "relay:\n  batch_size: ${UNSET:-10}", "kafka: {tls: true, brokers: 'a:1'}", "kafka: {tls: {server_name: a}}",
		"kafka: {driver: '${UNSET:-franz}'}", "kafka: {sasl: {mechanism: Plain, username: a, password: 1234}}",
		consumerWith("retry: quick"), consumerWith("retry: {waits: 1s, jitter: 0.5}"), consumerWith("start: 2026-10-14"),
		consumerWith("identity: {request_id: ['field:a', 'field:b'], headers: json}"), consumerWith("identity: {request_id: 'header:a', headers: {a: uuid}}"),
		webhookWith("method: put, rejected: 402, statuses: {409: succeeded}, secret: [a, b], headers: {A: 1}, succeeded_if: {ok: true, n: [1, a, null]}"),
		"consumers:\n- &base {name: a, topics: t, handler: reviewqueue}\n- {<<: *base, name: b}\n- {<<: [*base], name: c}",
	} {
		if schema, program := validate(t, read(t, good)), loads(good); schema != nil || program != nil {
			t.Errorf("%s\nthe schema says %v\nthe program says %v", good, schema, program)
		}
	}
	for _, bad := range []string{
		"consumer: []", "[]", "grace: 30", "grace: 1w", "grace: -1s", "grace: 1.5d", "grace: $${ESCAPED}", "isolate_gaps: yes", "relay: {batch_size: 1.5}", "relay: fast",
		"kafka: {tls: maybe}", "kafka: {tls: {ca: a}}", "kafka: {driver: Franz}", "kafka: {brokers: {a: 1}}", "consumers: {name: a}",
		"consumers: [{name: a, topics: t}]", "consumers: [{topics: t, handler: reviewqueue}]", "consumers: [{name: a, handler: reviewqueue}]",
		"consumers: [{name: a, topics: t, handler: sql}]", "consumers: [{name: a, topics: t, handler: {type: forward}}]",
		consumerWith("topic: t"), consumerWith("retry: slow"), consumerWith("retry: {waits: [1]}"), consumerWith("identity: {headers: {a: base64}}"),
		webhookWith("statement: SELECT"), webhookWith("statuses: {gone: succeeded}"), webhookWith("succeeded_if: {a: {b: 1}}"), webhookWith("limits: {rate: 1}"),
	} {
		if schema, program := validate(t, read(t, bad)), loads(bad); schema == nil || program == nil {
			t.Errorf("%s\nthe schema says %v\nthe program says %v", bad, schema, program)
		}
	}
	// A validator may leave a merge key as it is.
	Must(t, validate(t, map[string]any{"consumers": []any{map[string]any{"<<": map[string]any{"topics": "t"}, "name": "b"}}}))
}

func TestEveryChoiceIsOneThatTheProgramTakes(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"Kafka.driver": "kafka: {driver: %s}", "Kafka.compression": "kafka: {compression: %s}", "Kafka.partitioner": "kafka: {partitioner: %s}",
		"SASL.mechanism":          "kafka: {sasl: {mechanism: %s, username: a, password: b, token_file: c}}",
		"Consumer.envelope":       consumerWith("envelope: %s"),
		"Consumer.decode":         "schema_registry: {url: 'http://a'}\n" + consumerWith("decode: %s"),
		"Consumer.tombstones":     consumerWith("identity: {request_id: record_key, revision: offset}, tombstones: %s"),
		"Consumer.order_by":       consumerWith("order_by: %s"),
		"Consumer.keep_payloads":  consumerWith("keep_payloads: %s"),
		"Consumer.late_revisions": consumerWith("late_revisions: %s"),
		"Identity.headers":        consumerWith("identity: {request_id: 'header:a', headers: {a: %s}}"),
		"Handler.method":          webhookWith("method: %s"),
		"Handler.statuses":        webhookWith("statuses: {409: %s}"),
		"Handler.repeat_safety":   webhookWith("repeat_safety: %s"),
		"Handler.risk":            webhookWith("risk: %s"),
	}
	for _, section := range []reflect.Type{
		reflect.TypeFor[config.Kafka](), reflect.TypeFor[config.SASL](), reflect.TypeFor[config.Consumer](), reflect.TypeFor[config.Identity](), reflect.TypeFor[config.Handler](),
	} {
		for _, field := range config.Fields(section) {
			name := section.Name() + "." + field.Tag.Get("yaml")
			choices := config.ChoicesOf(section, field.Tag.Get("yaml"))
			// Each type of handler needs settings of its own, and the examples have them all.
			if choices.Values == nil || name == "Handler.type" {
				continue
			}
			for _, value := range append(choices.Values, "other", strings.ToUpper(choices.Values[0][:1])+strings.ToLower(choices.Values[0][1:])) {
				file := fmt.Sprintf(files[name], value)
				if schema, program := validate(t, read(t, file)), loads(file); (schema == nil) != choices.Has(value) || (program == nil) != choices.Has(value) {
					t.Errorf("%s\nthe schema says %v\nthe program says %v", file, schema, program)
				}
			}
		}
	}
}
