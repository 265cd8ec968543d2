package cdc

import (
	"crypto/md5" //nolint:gosec // The connector names a UUID by it.
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/onceward/onceward/internal/base/canon"
)

// placeholders has what stands for a large value that did not change, in each type of column.
type placeholders struct {
	// forms has the digest of each. No value is one that is shorter than shortest, or longer than longest.
	forms             map[canon.Digest]bool
	shortest, longest int
}

func placeholdersOf(setting string) (placeholders, error) {
	raw := []byte(setting)
	if digits, isHex := strings.CutPrefix(setting, "hex:"); isHex {
		var err error
		if raw, err = hex.DecodeString(digits); err != nil || len(raw) == 0 {
			return placeholders{}, errors.New("unavailable_value begins with hex:, and what follows is not pairs of hexadecimal digits")
		}
	}
	text, sum := strings.ToValidUTF8(string(raw), "\ufffd"), md5.Sum(raw) //nolint:gosec // See the import.
	sum[6], sum[8] = sum[6]&0x0f|0x30, sum[8]&0x3f|0x80
	var numbers, quotedNumbers []string
	for _, b := range raw {
		number := strconv.Itoa(int(int8(b))) //nolint:gosec // Java's bytes are signed.
		numbers, quotedNumbers = append(numbers, number), append(quotedNumbers, quote(number))
	}
	hstore := "{" + quote(text) + ":" + quote(text) + "}"
	forms := []string{
		// An hstore is text or a map, which Protobuf makes a list of entries.
		quote(hstore), hstore, `[{"key":` + quote(text) + `,"value":` + quote(text) + `}]`,
		// These are arrays of integers, and of UUIDs.
		"[" + strings.Join(numbers, ",") + "]", "[" + strings.Join(quotedNumbers, ",") + "]",
		fmt.Sprintf(`["%x-%x-%x-%x-%x"]`, sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:]),
	}
	// Text and JSON have the placeholder itself, and a bytea has it as binary.handling.mode says.
	for _, one := range []string{text, base64.StdEncoding.EncodeToString(raw), base64.URLEncoding.EncodeToString(raw), hex.EncodeToString(raw)} {
		forms = append(forms, quote(one), "["+quote(one)+"]")
	}
	p := placeholders{forms: map[canon.Digest]bool{}, shortest: min(len(raw), 40)}
	for _, form := range forms {
		// An escape is at most six times as long as its character.
		p.forms[canonical(canon.Value(form))], p.longest = true, max(p.longest, 6*len(form))
	}
	return p, nil
}

func (p placeholders) has(value canon.Value) bool {
	return len(value) >= p.shortest && len(value) <= p.longest && !value.IsNumber() && p.forms[canonical(value)]
}

// wholeForm leaves out no field.
var wholeForm, _ = canon.Compile(canon.Rules{})

func canonical(value canon.Value) canon.Digest { return wholeForm.FingerprintOf(value) }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Every string has a form.
	return string(quoted)
}
