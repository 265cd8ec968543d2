package text

import "strings"

// ShellWord makes s one word for a POSIX shell, for a command that gets pasted into one.
func ShellWord(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
