package resp

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrUnbalancedQuotes reports a quote that is not closed, or not followed by a space.
var ErrUnbalancedQuotes = errors.New("unbalanced quotes")

const (
	spaces = " \t\r\n\v\f"
	// A backslash before one of escapes stands for the byte at its place in escaped.
	escapes = `nrtba"\`
	escaped = "\n\r\t\b\a\"\\"
)

// SplitWords splits a line as redis-cli, inline commands and redis.conf do.
// Double quotes understand \n, \r, \t, \b, \a and \xHH; single quotes only \'.
func SplitWords(line []byte) ([][]byte, error) {
	var words [][]byte
	text := make([]byte, 0, len(line)) // decoding never lengthens, so all words fit
	for {
		if line = bytes.TrimLeft(line, spaces); len(line) == 0 {
			return words, nil
		}
		start := len(text)
		plain := bytes.IndexAny(line, " \t\r\n\"'")
		if plain < 0 {
			plain = len(line)
		}
		text, line = append(text, line[:plain]...), line[plain:]
		if len(line) > 0 && (line[0] == '"' || line[0] == '\'') {
			var closed bool
			if text, line, closed = appendUnquoted(text, line); !closed {
				return nil, ErrUnbalancedQuotes
			}
		}
		words = append(words, text[start:len(text):len(text)])
	}
}

// appendUnquoted decodes the quoted text that line starts with.
func appendUnquoted(text, line []byte) (decoded, rest []byte, closed bool) {
	quote, line := line[0], line[1:]
	for len(line) > 0 {
		c, width := line[0], 1
		switch {
		case c == quote:
			rest = line[1:]
			return text, rest, len(rest) == 0 || bytes.ContainsAny(rest[:1], spaces)
		case c != '\\' || len(line) == 1:
		case quote == '"':
			c, width = unescape(line)
		case line[1] == quote:
			c, width = quote, 2
		}
		text, line = append(text, c), line[width:]
	}
	return text, nil, false
}

func unescape(escape []byte) (c byte, width int) {
	if escape[1] == 'x' && len(escape) >= 4 {
		if n, err := strconv.ParseUint(string(escape[2:4]), 16, 8); err == nil {
			return byte(n), 4
		}
	}
	if i := strings.IndexByte(escapes, escape[1]); i >= 0 {
		return escaped[i], 2
	}
	return escape[1], 2
}

// AppendQuoted appends word in double quotes, as printable ASCII that SplitWords reads back.
func AppendQuoted(dst, word []byte) []byte {
	dst = append(dst, '"')
	for _, c := range word {
		switch i := strings.IndexByte(escaped, c); {
		case i >= 0:
			dst = append(dst, '\\', escapes[i])
		case c < ' ' || c > '~':
			dst = fmt.Appendf(dst, `\x%02x`, c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
