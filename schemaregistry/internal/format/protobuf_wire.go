package format

import (
	"encoding/binary"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// This file has what is read from a Protobuf record before the runtime unmarshals it.

var errIndexes = errors.New("its message indexes are malformed")

// message reads the indexes that say which of the schema's messages a record is, and returns what follows them.
func (s protobufSchema) message(data []byte) (protoreflect.MessageDescriptor, []byte, error) {
	count, size := binary.Varint(data)
	if size <= 0 || count < 0 || count > maxDepth {
		return nil, nil, errIndexes
	}
	data = data[size:]
	// No index at all stands for the first message.
	indexes := make([]int64, max(count, 1))
	for i := range count {
		if indexes[i], size = binary.Varint(data); size <= 0 {
			return nil, nil, errIndexes
		}
		data = data[size:]
	}
	// A client that counts in the descriptor includes the entries of maps, and one that counts in the text cannot.
	inDescriptor, inText := s.find(indexes, true), s.find(indexes, !s.impliedEntries)
	switch {
	case inDescriptor == nil && inText == nil:
		return nil, nil, fmt.Errorf("its schema has no message at the indexes %v", indexes)
	case inDescriptor == nil:
		return inText, data, nil
	case inText != nil && inText != inDescriptor:
		return nil, nil, fmt.Errorf("its indexes name %s or %s, since clients differ on whether a map counts as a message", inDescriptor.FullName(), inText.FullName())
	}
	return inDescriptor, data, nil
}

func (s protobufSchema) find(indexes []int64, countEntries bool) (found protoreflect.MessageDescriptor) {
	among := s.file.Messages()
	for _, index := range indexes {
		found = nil
		for i := 0; i < among.Len() && index >= 0; i++ {
			if message := among.Get(i); countEntries || !message.IsMapEntry() {
				found = message
				index--
			}
		}
		if found == nil || index >= 0 || found.IsMapEntry() {
			return nil
		}
		among = found.Messages()
	}
	return found
}

// In memory, a value takes some 24 bytes and a message many times that, though each may be a byte or two on the wire.
const (
	valueCost   = 2
	messageCost = 20
)

// survey refuses a message that would take too much memory, and one with content that its schema does
// not explain. Left out of the JSON, that could hide a conflict. It returns what is left of the budget.
func survey(message protoreflect.MessageDescriptor, data []byte, depth, budget int) (int, error) {
	if depth > maxDepth {
		return 0, errTooDeep
	}
	for budget -= messageCost; len(data) > 0 && budget >= 0; budget -= valueCost {
		number, wire, size := protowire.ConsumeTag(data)
		if size < 0 {
			return 0, fmt.Errorf("it is not Protobuf: %w", protowire.ParseError(size))
		}
		data = data[size:]
		field := message.Fields().ByNumber(number)
		if field == nil {
			return 0, fmt.Errorf("it has a field %d, which %s does not", number, message.FullName())
		}
		packed := field.IsList() && wire == protowire.BytesType && field.Message() == nil
		if wire != wireType(field.Kind()) && !packed {
			return 0, fmt.Errorf("%s is not written as its type is", field.FullName())
		}
		var content []byte
		switch wire {
		case protowire.BytesType:
			content, size = protowire.ConsumeBytes(data)
		case protowire.StartGroupType:
			content, size = protowire.ConsumeGroup(number, data)
		default:
			size = protowire.ConsumeFieldValue(number, wire, data)
		}
		if size < 0 {
			return 0, errCutShort
		}
		data = data[size:]
		if field.Message() == nil {
			budget -= valueCost * packedValues(field.Kind(), content)
			continue
		}
		var err error
		if budget, err = survey(field.Message(), content, depth+1, budget); err != nil {
			return 0, err
		}
	}
	if budget < 0 {
		return 0, errTooMany
	}
	return budget, nil
}

func packedValues(kind protoreflect.Kind, content []byte) (n int) {
	switch wireType(kind) {
	case protowire.Fixed32Type:
		return len(content) / 4
	case protowire.Fixed64Type:
		return len(content) / 8
	case protowire.VarintType:
		for _, b := range content {
			if b < 0x80 {
				n++
			}
		}
	}
	return n
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	}
	return protowire.VarintType
}
