package secret

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	for _, as := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"", "\n", "\r\n", "\r", "\n\n"} {
			saved, err := as.NewEncoder().String("hunter2" + end)
			Must(t, err)
			got, err := ReadFile(WriteFile(t, saved))
			Must(t, err)
			Equal(t, got, "hunter2")
		}
	}
	for _, raw := range []string{"k\x00\x93\r\x01\x80", "caf\xe9", "café", "\x01\r\x02", "k\x00e\x00y\x00", "two\r\nlines"} {
		got, err := ReadFile(WriteFile(t, raw))
		Must(t, err)
		Equal(t, got, raw)
	}
}

func TestAFileThatHoldsNoSecretIsRefused(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{
		WriteFile(t, ""): "is empty", WriteFile(t, "\ufeff \r\n"): "is empty",
		WriteFile(t, strings.Repeat("x", maxFileBytes+1)): "too long", t.TempDir(): "not a regular file", t.TempDir() + "/gone": "open",
	} {
		_, err := ReadFile(path)
		Fails(t, err, path, want)
	}
}

func TestSecretsAreRedactedInBoundedMemory(t *testing.T) {
	t.Parallel()
	var r Redactor
	r.Remember("hunter2", "hunter2/and more", "ch_1", "")
	Equal(t, r.Redact("ch_1 hunter2/and more ?t=hunter2%2Fand+more hunter2"), "ch_1 [secret] ?t=[secret] [secret]")
	for i := range 2 * maxRemembered {
		r.Remember("hunter2", fmt.Sprintf("token-%04d", i))
	}
	Equal(t, r.Redact("hunter2 token-0000 token-0500"), "[secret] token-0000 [secret]")
	Equal(t, len(r.lastUsed), maxRemembered)
}
