package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/internal/base/text"
)

// Survey is a file with all its faults, where [Load] stops at the first.
type Survey struct {
	// File leaves out the fields that could not be read.
	File   File
	Faults []Fault
	Root   Place
	// Unreadable means that nothing is known of the file's settings.
	Unreadable bool
	// Faulty has the top-level fields with a fault, and FaultyConsumers the indexes of such consumers.
	Faulty          map[string]bool
	FaultyConsumers map[int]bool

	// met counts the faults with their repeats, as of an anchor that several consumers use.
	met int
}

// Fault is one mistake. Line is 0 if that is not known.
type Fault struct {
	Line int
	Err  error
}

// SurveyOf reads a file's content. It finds a fault if, and only if, [Load] would fail.
func SurveyOf(data []byte, registry RegistryOpener) *Survey {
	s := &Survey{Faulty: map[string]bool{}, FaultyConsumers: map[int]bool{}}
	root := rootOf(data)
	s.Root = Place{node: root}
	file, err := Parse(data)
	switch {
	case err == nil:
		s.File = file
	case root == nil || root.Kind != yaml.MappingNode:
		s.Unreadable = true
	default:
		s.read(root)
		s.validate()
	}
	// What is wrong with the text as a whole, such as a second document, is in no setting.
	if err != nil && (len(s.Faults) == 0 || strings.Contains(err.Error(), "YAML")) {
		s.add(0, err)
	}
	if !s.Faulty["schema_registry"] {
		if err := s.File.openRegistry(registry); err != nil {
			s.Faulty["schema_registry"] = true
			s.add(0, err)
		}
	}
	return s
}

// rootOf returns nil for a file that is empty, or is not YAML.
func rootOf(data []byte) *yaml.Node {
	data, err := io.ReadAll(text.AsUTF8(bytes.NewReader(data)))
	documents := yaml.NewDecoder(bytes.NewReader(bytes.TrimSuffix(data, []byte("\x1a"))))
	for err == nil {
		var document yaml.Node
		if err = documents.Decode(&document); err == nil && len(document.Content) > 0 && document.Content[0].Tag != "!!null" {
			return document.Content[0]
		}
	}
	return nil
}

var leadingLine = regexp.MustCompile(`^(not valid YAML: )?line (\d+): `)

// add takes the line from the error's text, unless it is given a better one.
func (s *Survey) add(line int, err error) {
	s.met++
	if found := leadingLine.FindStringSubmatch(err.Error()); found != nil {
		stated, _ := strconv.Atoi(found[2])
		line, err = cmp.Or(line, stated), errors.New(found[1]+err.Error()[len(found[0]):])
	}
	if !slices.ContainsFunc(s.Faults, func(f Fault) bool { return f.Line == line && f.Err.Error() == err.Error() }) {
		s.Faults = append(s.Faults, Fault{line, err})
	}
}

func (s *Survey) read(root *yaml.Node) {
	if err := decode(s.readable(root, reflect.TypeFor[File](), "the file"), reflect.ValueOf(&s.File).Elem(), "the file"); err != nil {
		s.Unreadable = true
		s.add(0, err)
	}
	for i := range s.File.Consumers {
		s.File.Consumers[i].Retention.inherit(s.File.Retention)
	}
}

// readable notes what the decoder refuses in a node, and returns a copy without that, or nil if nothing is left.
func (s *Survey) readable(node *yaml.Node, t reflect.Type, name string) *yaml.Node {
	node = resolved(node)
	kept := *node
	kept.Content = nil
	switch {
	case t.Kind() == reflect.Pointer:
		return s.readable(node, t.Elem(), name)
	case t.Kind() == reflect.Struct && !DecodesItself(t) && node.Kind == yaml.MappingNode:
		given := map[string]bool{}
		for key, value := range pairs(node, 0) {
			before := s.met
			if given[key.Value] {
				s.add(key.Line, fmt.Errorf("%.40s is given twice", key.Value))
			} else if value = s.readableField(kept, key, value, t, name); value != nil {
				kept.Content = append(kept.Content, key, value)
			}
			given[key.Value] = true
			if t == reflect.TypeFor[File]() && s.met > before {
				s.Faulty[key.Value] = true
			}
		}
	case t == reflect.TypeFor[[]Consumer]() && node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			before := s.met
			kept.Content = append(kept.Content, cmp.Or(s.readable(item, t.Elem(), "an item of "+name), &yaml.Node{Kind: yaml.MappingNode}))
			s.FaultyConsumers[i] = s.met > before
		}
	default:
		if err := decode(node, reflect.New(t).Elem(), name); err != nil {
			s.add(0, err)
			return nil
		}
		return node
	}
	return &kept
}

func (s *Survey) readableField(mapping yaml.Node, key, value *yaml.Node, section reflect.Type, name string) *yaml.Node {
	field, known := fieldByTag(reflect.New(section).Elem(), key.Value)
	if !known {
		mapping.Content = []*yaml.Node{key, value}
		if err := decode(&mapping, reflect.New(section).Elem(), name); err != nil {
			s.add(0, err)
		}
		return nil
	}
	if value = s.readable(value, field.Type(), key.Value); value == nil || field.Kind() != reflect.String || value.Tag == "!!null" {
		return value
	}
	choices := ChoicesOf(section, key.Value)
	if chosen, _ := expand(value); choices.Values != nil && !choices.Has(chosen) {
		s.add(key.Line, fmt.Errorf("%s must be one of %s, not %.40q", key.Value, strings.Join(choices.Values, ", "), value.Value))
		return nil
	}
	return value
}

// validate builds the file up again one section at a time, and leaves out each that makes it invalid.
func (s *Survey) validate() {
	var sound File
	whole := reflect.ValueOf(s.File)
	for _, field := range Fields(whole.Type()) {
		name, tried := field.Tag.Get("yaml"), sound
		if name == "consumers" {
			continue
		}
		reflect.ValueOf(&tried).Elem().FieldByIndex(field.Index).Set(whole.FieldByIndex(field.Index))
		if err := tried.validate(); err == nil {
			sound = tried
		} else if !s.Faulty[name] {
			s.Faulty[name] = true
			s.add(s.Root.At(name).Line, err)
		}
	}
	if s.Faulty["schema_registry"] {
		sound.SchemaRegistry = &SchemaRegistry{}
	}
	for i, c := range s.File.Consumers {
		if s.FaultyConsumers[i] {
			continue
		}
		if s.validateConsumer(sound, c, s.Root.At("consumers").Item(i)) {
			sound.Consumers = append(sound.Consumers, c)
		} else {
			s.FaultyConsumers[i] = true
		}
	}
}

// validateConsumer holds the handler apart from the other settings, so that a fault in one does not hide the other's.
func (s *Survey) validateConsumer(sound File, c Consumer, at Place) bool {
	within := func(c Consumer) error {
		sound := sound
		sound.Consumers = append(slices.Clip(sound.Consumers), c)
		return sound.validate()
	}
	rest := c
	_, _, badHandler := c.build("")
	if badHandler != nil {
		rest.Handler = Handler{Type: "reviewqueue"}
	}
	err := within(rest)
	if err != nil {
		s.add(lineToBlame(rest, at, within), err)
	}
	// A webhook validates the consumer too, and would repeat its fault.
	if badHandler != nil && (err == nil || !strings.Contains(err.Error(), badHandler.Error())) {
		line := lineToBlame(c.Handler, at.At("handler"), func(h Handler) error {
			c.Handler = h
			_, _, err := c.build("")
			return err
		})
		s.add(line, fmt.Errorf("consumer %s: handler: %w", c.Name, badHandler))
	}
	return err == nil && badHandler == nil
}

// lineToBlame returns the line of the one field without which a section is valid, or else the section's own.
func lineToBlame[Section any](section Section, at Place, validate func(Section) error) int {
	var lines []int
	for _, field := range Fields(reflect.TypeFor[Section]()) {
		without := section
		value := reflect.ValueOf(&without).Elem().FieldByIndex(field.Index)
		if value.IsZero() {
			continue
		}
		value.SetZero()
		if validate(without) == nil {
			lines = append(lines, at.At(field.Tag.Get("yaml")).Line)
		}
	}
	if len(lines) == 1 {
		return lines[0]
	}
	return at.Line
}
