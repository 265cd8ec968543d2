package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/onceward/onceward/internal/command/config"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const withBlock = `# café
consumers:
  - name: desk
    topics: [requests]
    handler:
      type: sql
      statement: |
        SELECT @key,
          'é'
`

func TestMarksEncodingsAndLineEndsChangeNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "onceward.yaml")
	for _, as := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			// The second part is appended by the same tool, with a mark of its own.
			var saved []byte
			for _, part := range []string{withBlock, "schema: shop\n\x1a"} {
				encoded, err := as.NewEncoder().String(strings.ReplaceAll(part, "\n", end))
				Must(t, err)
				saved = append(saved, encoded...)
			}
			Must(t, os.WriteFile(path, saved, 0o600))
			file, err := config.Load(path, nil)
			Must(t, err)
			Equal(t, file.Schema, "shop")
			Equal(t, file.Consumers[0].Line, 3)
			Equal(t, file.Consumers[0].Handler.Statement, "SELECT @key,\n  'é'\n")
		}
	}
}

func TestAFaultThatCannotBeSeenIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"schema: shop\r\nversion: caf\xe9": "line 2: the text is not UTF-8; save the file as UTF-8",
		"kafka:\n\tdriver: franz":          "line 2 has a tab or a no-break space",
		"kafka:\n  driver:\u00a0franz":     "line 2 has a tab or a no-break space",
	} {
		_, err := config.Parse([]byte(file))
		Fails(t, err, want)
	}
}
