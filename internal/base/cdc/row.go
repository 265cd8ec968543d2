package cdc

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/onceward/onceward/internal/base/canon"
)

// This file rewrites a row's columns. Kafka Connect sends a decimal as the bytes of an integer, with
// its scale either in the schema or beside it. Those become numbers, digit for digit.

const connectDecimal = "org.apache.kafka.connect.data.Decimal"

// field is as much of Kafka Connect's schema as finding decimals takes.
type field struct {
	Field, Name string
	Parameters  struct{ Scale string }
	Items       *field
	Fields      []field
}

// columnsOf returns the columns of the schema's member of this name, or its own for "". It returns none if none is a decimal.
func columnsOf(schema canon.Value, member string) (columns []field) {
	var root field
	if !bytes.Contains(schema, []byte(connectDecimal)) || json.Unmarshal(schema, &root) != nil {
		return nil
	}
	if member == "" {
		return root.Fields
	}
	return named(root.Fields, member).Fields
}

func named(fields []field, name string) field {
	for _, f := range fields {
		if f.Field == name {
			return f
		}
	}
	return field{}
}

// rewrite returns the row with exact decimals, and without the values that drop accepts.
func rewrite(row canon.Value, columns []field, drop func(canon.Value) bool) ([]byte, error) {
	var (
		out = append(make([]byte, 0, len(row)), '{')
		bad error
	)
	err := canon.Members(row, func(name []byte, value canon.Value) {
		if drop(value) {
			return
		}
		value, err := exact(value, named(columns, string(name)))
		if err != nil {
			bad = cmp.Or(bad, fmt.Errorf("column %.70q %w", name, err))
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, quote(string(name))...), ':'), value...)
	})
	if err != nil {
		return nil, errors.New("it is no JSON object")
	}
	return append(out, '}'), bad
}

// exact leaves all but decimals as they are. The connector sends no array of arrays.
func exact(value canon.Value, f field) (canon.Value, error) {
	items := *cmp.Or(f.Items, &field{})
	if value[0] != '[' {
		return exactNumber(value, f)
	}
	var elements []json.RawMessage
	if items.Name != connectDecimal && !bytes.Contains(value, []byte(`"scale"`)) {
		return value, nil
	}
	if err := json.Unmarshal(value, &elements); err != nil {
		return nil, errors.New("is nested too deeply")
	}
	numbers := make([][]byte, len(elements))
	for i, element := range elements {
		var err error
		if numbers[i], err = exactNumber(canon.Value(element), items); err != nil {
			return nil, err
		}
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(numbers, []byte(","))), nil
}

func exactNumber(value canon.Value, f field) (canon.Value, error) {
	if f.Name == connectDecimal && value[0] == '"' {
		return decimal(value, f.Parameters.Scale)
	}
	if value[0] != '{' {
		return value, nil
	}
	// No other column has this shape: JSON comes as text, and an hstore holds no number.
	if parts, err := objectOf(value); err == nil && len(parts) == 2 && parts["scale"].IsNumber() && parts["value"] != nil {
		return decimal(parts["value"], string(parts["scale"]))
	}
	return value, nil
}

// decimal takes an integer in two's complement and base64.
func decimal(encoded canon.Value, scaleText string) (canon.Value, error) {
	text, _ := encoded.Text()
	raw, err := base64.StdEncoding.DecodeString(text)
	scale, badScale := strconv.ParseInt(scaleText, 10, 32)
	if err != nil || badScale != nil || len(raw) == 0 || len(raw) > canon.MaxUnscaledBytes {
		return nil, errors.New("is not a decimal in base64 with a scale")
	}
	return canon.AppendUnscaled(nil, raw, int32(scale), false), nil
}
