package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// protobufWriter differs from protojson in that 64-bit integers and decimals are numbers, and its output is stable.
type protobufWriter struct{ writer }

// Decode implements [Schema].
func (s protobufSchema) Decode(data []byte, options Options) ([]byte, error) {
	descriptor, data, err := s.message(data)
	if err != nil {
		return nil, err
	}
	if _, err := survey(descriptor, data, 1, maxValues); err != nil {
		return nil, err
	}
	message := dynamicpb.NewMessage(descriptor)
	if err := proto.Unmarshal(data, message); err != nil {
		return nil, err
	}
	w := protobufWriter{newWriter(data, options)}
	w.change = isChangeEvent(func(name string) bool { return descriptor.Fields().ByName(protoreflect.Name(name)) != nil })
	w.message(message)
	return w.finish()
}

func (w *protobufWriter) message(m protoreflect.Message) {
	if w.wellKnown(m) || w.asDecimal(m) {
		return
	}
	w.open('{')
	if w.Typed && w.depth == 1 {
		w.member(TypeField)
		w.text(string(m.Descriptor().FullName()))
	}
	fields := m.Descriptor().Fields()
	for i := 0; i < fields.Len() && w.next(); i++ {
		switch field := fields.Get(i); {
		// A plain field that is not on the wire is zero, and not absent. SQL would take an absent amount for NULL.
		case m.Has(field) || !field.HasPresence() || field.HasDefault() && field.ContainingOneof() == nil:
			w.member(string(field.Name()))
			w.field(field, m.Get(field))
		case w.change:
			w.member(string(field.Name()))
			w.null()
		}
	}
	w.close('}')
}

func (w *protobufWriter) field(field protoreflect.FieldDescriptor, value protoreflect.Value) {
	switch {
	case field.IsList():
		w.open('[')
		for i := 0; i < value.List().Len() && w.next(); i++ {
			w.item()
			w.single(field, value.List().Get(i))
		}
		w.close(']')
	case field.IsMap():
		var keys []protoreflect.MapKey
		value.Map().Range(func(key protoreflect.MapKey, _ protoreflect.Value) bool {
			keys = append(keys, key)
			return true
		})
		// In any other order, which fault is found first would be a matter of chance.
		slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
		w.open('{')
		for i := 0; i < len(keys) && w.next(); i++ {
			w.member(keys[i].String())
			w.single(field.MapValue(), value.Map().Get(keys[i]))
		}
		w.close('}')
	default:
		w.single(field, value)
	}
}

func (w *protobufWriter) single(field protoreflect.FieldDescriptor, value protoreflect.Value) {
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		w.message(value.Message())
	case protoreflect.BoolKind:
		w.boolean(value.Bool())
	case protoreflect.StringKind:
		w.text(value.String())
	case protoreflect.BytesKind:
		w.bytes(value.Bytes())
	case protoreflect.FloatKind:
		w.float(value.Float(), 32)
	case protoreflect.DoubleKind:
		w.float(value.Float(), 64)
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		w.out = strconv.AppendUint(w.out, value.Uint(), 10)
	case protoreflect.EnumKind:
		switch known := field.Enum().Values().ByNumber(value.Enum()); {
		case known == nil:
			w.integer(int64(value.Enum()))
		case field.Enum().FullName() == "google.protobuf.NullValue":
			w.null()
		default:
			w.text(string(known.Name()))
		}
	default:
		w.integer(value.Int())
	}
}

// wellKnown writes a message that stands for a plain value, and reports whether m is one.
func (w *protobufWriter) wellKnown(m protoreflect.Message) bool {
	descriptor := m.Descriptor()
	get := func(i int) protoreflect.Value { return m.Get(descriptor.Fields().Get(i)) }
	switch path := descriptor.ParentFile().Path(); {
	case path == "google/protobuf/timestamp.proto":
		at := &timestamppb.Timestamp{Seconds: get(0).Int(), Nanos: int32(get(1).Int())}
		if !at.IsValid() {
			w.fail(errors.New("a Timestamp is out of range"))
		}
		w.instant(at.AsTime())
	case path == "google/protobuf/duration.proto":
		w.duration(&durationpb.Duration{Seconds: get(0).Int(), Nanos: int32(get(1).Int())})
	case path == "google/protobuf/struct.proto" && descriptor.Name() == "Value":
		if kind := m.WhichOneof(descriptor.Oneofs().Get(0)); kind != nil {
			w.single(kind, m.Get(kind))
		} else {
			w.null()
		}
	case path == "google/protobuf/struct.proto", path == "google/protobuf/wrappers.proto":
		w.field(descriptor.Fields().Get(0), get(0))
	default:
		return false
	}
	return true
}

func (w *protobufWriter) duration(d *durationpb.Duration) {
	if !d.IsValid() {
		w.fail(errors.New("a Duration is out of range"))
	}
	sign, seconds, nanos := "", d.GetSeconds(), d.GetNanos()
	if seconds < 0 || nanos < 0 {
		sign, seconds, nanos = "-", -seconds, -nanos
	}
	fraction := strings.TrimRight(fmt.Sprintf(".%09d", nanos), ".0")
	w.text(fmt.Sprintf("%s%d%ss", sign, seconds, fraction))
}

// asDecimal writes Confluent's decimal or Debezium's as a number, and reports whether m is one.
func (w *protobufWriter) asDecimal(m protoreflect.Message) bool {
	descriptor := m.Descriptor()
	if descriptor.FullName() != "confluent.type.Decimal" && descriptor.Name() != "VariableScaleDecimal" {
		return false
	}
	// A schema may declare either itself, and then with any fields.
	fields, wanted := descriptor.Fields(), 2
	if fields.ByName("precision") != nil {
		wanted++
	}
	value, scale := fields.ByName("value"), fields.ByName("scale")
	if fields.Len() != wanted || !isSingle(value, protoreflect.BytesKind) || !isSingle(scale, protoreflect.Int32Kind) {
		return false
	}
	w.decimal(m.Get(value).Bytes(), int32(m.Get(scale).Int()))
	return true
}

func isSingle(field protoreflect.FieldDescriptor, kind protoreflect.Kind) bool {
	return field != nil && field.Kind() == kind && !field.IsList()
}
