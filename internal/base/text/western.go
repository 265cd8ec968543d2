package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

const (
	// Other alphabets fill whole words with bytes past ASCII; Western languages do not.
	longestWesternRun = 3
	// What the accented letters of Mac, DOS and Central European code pages look like in Windows-1252.
	seldomWestern = "ƒˆ˜†‡ŠšŽžŸ¤¦¨¯¸\ufffd"
	// The signs that may stand between two letters.
	withinWords = "’´–—…·°×®™\u00a0\u00ad"
)

var (
	errMixed      = fmt.Errorf("%w throughout: this line and an earlier one differ in their encoding", ErrNotUTF8)
	errNotWestern = fmt.Errorf("%w, and does not look like Windows-1252", ErrNotUTF8)
)

// westernGuess decodes UTF-8 or Windows-1252, whichever the first byte past ASCII shows.
type westernGuess struct {
	transform.NopResetter
	seenUTF8, seenWestern bool
	previous              rune
	run                   int
}

func (g *westernGuess) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for nSrc < len(src) {
		r, size := utf8.DecodeRune(src[nSrc:])
		switch {
		case len(dst)-nDst < utf8.UTFMax:
			return nDst, nSrc, transform.ErrShortDst
		case src[nSrc] < utf8.RuneSelf:
			g.run = 0
		case size == 1 && !atEOF && len(src)-nSrc < utf8.UTFMax:
			return nDst, nSrc, transform.ErrShortSrc
		case size > 1 && g.seenWestern, size == 1 && g.seenUTF8:
			return nDst, nSrc, errMixed
		case size > 1:
			g.seenUTF8 = true
		default:
			r, g.run = charmap.Windows1252.DecodeByte(src[nSrc]), g.run+1
			if !g.plausible(r, src[nSrc+1:]) {
				return nDst, nSrc, errNotWestern
			}
			g.seenWestern = true
		}
		g.previous, nDst, nSrc = r, nDst+utf8.EncodeRune(dst[nDst:], r), nSrc+size
	}
	return nDst, nSrc, nil
}

func (g *westernGuess) plausible(r rune, rest []byte) bool {
	inWord := unicode.IsLetter(g.previous) && len(rest) > 0 && unicode.IsLetter(charmap.Windows1252.DecodeByte(rest[0]))
	return g.run <= longestWesternRun && !unicode.IsControl(r) && !strings.ContainsRune(seldomWestern, r) &&
		(!inWord || unicode.IsLetter(r) || strings.ContainsRune(withinWords, r))
}
