package text

import (
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestEveryByteOfWindows1252IsDecoded(t *testing.T) {
	t.Parallel()
	for b := range 256 {
		if got, want := fromWindows1252(byte(b)), charmap.Windows1252.DecodeByte(byte(b)); got != want {
			t.Errorf("byte %#x is %q; want %q", b, got, want)
		}
	}
}
