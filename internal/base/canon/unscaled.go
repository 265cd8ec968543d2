package canon

import (
	"bytes"
	"math/big"
)

const (
	// MaxUnscaledBytes holds any numeric of PostgreSQL, whose widest has 147,455 digits. It bounds the work of [AppendUnscaled].
	MaxUnscaledBytes = 64 << 10
	// A number that would need more zeros than this is written with an exponent.
	unscaledZeros = 40
)

// AppendUnscaled writes a decimal of Avro or Kafka Connect as a JSON number. That is a big-endian integer in two's
// complement, divided by 10^scale. Zeros at the end of the fraction are kept, unless shortest is set.
func AppendUnscaled(out, unscaled []byte, scale int32, shortest bool) []byte {
	n := new(big.Int).SetBytes(unscaled)
	d := decimal{negative: len(unscaled) > 0 && unscaled[0] >= 0x80, exponent: -int64(scale)}
	if d.negative {
		n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))), n)
	}
	d.digits = n.Append(nil, 10)
	if shortest || n.Sign() == 0 && scale < 0 {
		short := bytes.TrimRight(d.digits, "0")
		d.digits, d.exponent = short, d.exponent+int64(len(d.digits)-len(short))
	}
	return d.appendTo(out, unscaledZeros)
}
