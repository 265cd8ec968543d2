package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/avro"
)

// avroType is a schema whose names have been resolved, so it may contain itself.
type avroType struct {
	// kind is Avro's name for the type, and logical that for its logical type.
	kind, logical string
	// name is the full name of a record.
	name    string
	fields  []avroField
	symbols []string
	// of has a union's branches, or else the one type of an array's items or a map's values.
	of    []*avroType
	size  int
	scale int32
	// ambiguous marks a union with several branches that are objects in JSON.
	ambiguous bool
	// ofConnect marks a type that Kafka Connect has named.
	ofConnect bool
}

type avroField struct {
	name string
	of   *avroType
	// defaulted says that an absent field would stand for a value, and so not for null.
	defaulted bool
}

const (
	connectDecimal       = "org.apache.kafka.connect.data.Decimal"
	variableScaleDecimal = "io.debezium.data.VariableScaleDecimal"
	// hidden begins the name of an attribute that the parser is not to check.
	hidden = "onceward."
)

func compileAvro(text string, references []Source) (Schema, error) {
	// As the fields of one record, the schemas can name each other's types in any order.
	var texts, fields []string
	for _, source := range append(slices.Clone(references), Source{Text: text}) {
		lax, err := hideAttributes(source.Text)
		if err != nil {
			return nil, err
		}
		// A cycle of references leads back to the schema itself, which must come once, and last.
		texts = append(slices.DeleteFunc(texts, func(other string) bool { return other == lax }), lax)
	}
	for i, lax := range texts {
		fields = append(fields, fmt.Sprintf(`{"name":"schema%d","type":%s}`, i, lax))
	}
	parsed, err := avro.Parse(`{"type":"record","name":"__schemas","fields":[`+strings.Join(fields, ",")+`]}`, avro.WithLaxNames(nil))
	if err != nil {
		return nil, err
	}
	linker := avroLinker{definitions: map[string]*avro.SchemaNode{}, linked: map[string]*avroType{}}
	all := parsed.Root()
	linker.collect(all)
	root := linker.link(&all.Fields[len(all.Fields)-1].Type, "")
	return root, linker.err
}

// hideAttributes renames what the parser would check and a registry does not, such as a default of
// the wrong type. Such faults are common, and do not change how a record is written.
func hideAttributes(text string) (string, error) {
	var out bytes.Buffer
	from, to := jsontext.NewDecoder(strings.NewReader(text)), jsontext.NewEncoder(&out)
	for out.Len() == 0 || from.StackDepth() > 0 {
		token, err := from.ReadToken()
		if err != nil {
			return "", fmt.Errorf("it is not JSON: %w", err)
		}
		if within, n := from.StackIndex(from.StackDepth()); within == '{' && n%2 == 1 && token.Kind() == '"' {
			if name := token.String(); slices.Contains([]string{"aliases", "default", "logicalType", "precision", "scale"}, name) {
				token = jsontext.String(hidden + name)
			}
		}
		if err := to.WriteToken(token); err != nil {
			return "", err
		}
	}
	if _, err := from.ReadToken(); !errors.Is(err, io.EOF) {
		return "", errors.New("text follows its end")
	}
	return out.String(), nil
}

type avroLinker struct {
	definitions map[string]*avro.SchemaNode
	linked      map[string]*avroType
	err         error
}

func isNamed(node *avro.SchemaNode) bool {
	return node.Name != "" && slices.Contains([]string{"record", "error", "enum", "fixed"}, node.Type)
}

func fullName(name, namespace string) string {
	if namespace != "" && !strings.Contains(name, ".") {
		return namespace + "." + name
	}
	return strings.TrimPrefix(name, ".")
}

// partsOf returns the types that a union, an array or a map is made of.
func partsOf(node *avro.SchemaNode) (parts []*avro.SchemaNode) {
	switch node.Type {
	case "array":
		return append(parts, node.Items)
	case "map":
		return append(parts, node.Values)
	}
	for i := range node.Branches {
		parts = append(parts, &node.Branches[i])
	}
	return parts
}

func (l *avroLinker) collect(node *avro.SchemaNode) {
	if isNamed(node) {
		l.definitions[fullName(node.Name, node.Namespace)] = node
	}
	for i := range node.Fields {
		l.collect(&node.Fields[i].Type)
	}
	for _, part := range partsOf(node) {
		l.collect(part)
	}
}

var unnamedKinds = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "array", "map"}

func (l *avroLinker) link(node *avro.SchemaNode, namespace string) *avroType {
	isUnion := node.Type == "union" && node.Branches != nil
	if !isUnion && !isNamed(node) && !slices.Contains(unnamedKinds, node.Type) {
		definition := cmp.Or(l.definitions[fullName(node.Type, namespace)], l.definitions[node.Type])
		if definition == nil {
			l.err = fmt.Errorf("it has no type %.80q", node.Type)
			return &avroType{}
		}
		node = definition
	}
	t := &avroType{kind: node.Type, symbols: node.Symbols, size: node.Size}
	if isNamed(node) {
		t.name = fullName(node.Name, node.Namespace)
		if known := l.linked[t.name]; known != nil {
			return known
		}
		l.linked[t.name], namespace = t, t.name[:max(strings.LastIndexByte(t.name, '.'), 0)]
	}
	if t.kind == "record" || t.kind == "error" {
		t.kind = "record"
		for i, field := range node.Fields {
			t.fields = append(t.fields, avroField{field.Name, l.link(&node.Fields[i].Type, namespace), field.Props[hidden+"default"] != nil})
		}
	}
	objects := 0
	for _, part := range partsOf(node) {
		linked := l.link(part, namespace)
		if linked.kind == "record" || linked.kind == "map" {
			objects++
		}
		t.of = append(t.of, linked)
	}
	t.ambiguous = objects > 1
	l.noteLogical(t, node)
	return t
}

func (l *avroLinker) noteLogical(t *avroType, node *avro.SchemaNode) {
	t.logical, _ = node.Props[hidden+"logicalType"].(string)
	connectName, _ := node.Props["connect.name"].(string)
	t.ofConnect = connectName != ""
	scale := node.Props[hidden+"scale"]
	switch {
	case t.kind == "record":
		t.logical = ""
		if (t.name == variableScaleDecimal || connectName == variableScaleDecimal) && len(t.fields) == 2 &&
			t.fields[0].name == "scale" && t.fields[0].of.kind == "int" && t.fields[1].name == "value" && t.fields[1].of.kind == "bytes" {
			t.logical = variableScaleDecimal
		}
	case t.logical == "" && connectName == connectDecimal:
		parameters, _ := node.Props["connect.parameters"].(map[string]any)
		t.logical, scale = "decimal", parameters[hidden+"scale"]
	}
	if t.logical == "decimal" && scale != nil {
		n, err := strconv.ParseInt(fmt.Sprint(scale), 10, 32)
		if err != nil {
			l.err = errors.New("the scale of a decimal is not a whole number")
		}
		t.scale = int32(n)
	}
}
