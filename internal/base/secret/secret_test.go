package secret

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	for _, as := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	} {
		for _, end := range []string{"", "\n", "\r\n", "\r", "\n\n"} {
			saved, err := as.NewEncoder().String("hunter2" + end)
			Must(t, err)
			got, err := NewFile(WriteFile(t, saved)).Read(t.Context())
			Must(t, err)
			Equal(t, got, "hunter2")
		}
	}
	for _, raw := range []string{"k\x00\x93\r\x01\x80", "caf\xe9", "café", "\x01\r\x02"} {
		got, err := NewFile(WriteFile(t, raw)).Read(t.Context())
		Must(t, err)
		Equal(t, got, raw)
	}
}

func TestAFileThatHoldsNoSecretIsRefused(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{
		WriteFile(t, ""): "is empty", WriteFile(t, "\ufeff \r\n"): "is empty", WriteFile(t, "\xff\xfeh\x00u"): "save the file as UTF-8",
		WriteFile(t, strings.Repeat("x", maxFileBytes+1)): "too long", t.TempDir(): "not a regular file", t.TempDir() + "/gone": "open",
	} {
		_, err := NewFile(path).Read(t.Context())
		Fails(t, err, path, want)
	}
}

func TestAHalfWrittenFileIsNotBelieved(t *testing.T) {
	t.Parallel()
	path := WriteFile(t, "the old secret")
	write := func(content string) { Must(t, os.WriteFile(path, []byte(content), 0o600)) }
	file, waits := NewFile(path), 0
	file.wait = func(context.Context, time.Duration) bool { waits++; write("the new secret"); return true }
	read := func() string {
		got, err := file.Read(t.Context())
		Must(t, err)
		return fmt.Sprint(got, ", waits: ", waits)
	}
	Equal(t, read(), "the old secret, waits: 0")
	write("the new")
	Equal(t, read(), "the new secret, waits: 2")
	Equal(t, read(), "the new secret, waits: 2")

	write("x")
	file.wait = func(context.Context, time.Duration) bool { waits++; write(strings.Repeat("x", waits)); return true }
	_, err := file.Read(t.Context())
	Fails(t, err, "still being written")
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
