package config

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bitloom/bitloom/internal/net/resp"
)

// A directive is a name with its arguments, from a line of a file or from an option.
type directive struct {
	origin string // where it was written, for errors
	name   string // in lower case
	args   []string
}

func newDirective(origin string, words []string) directive {
	return directive{origin, strings.ToLower(words[0]), words[1:]}
}

const maxFileSize = 16 << 20

// readText returns all of r, decoded as its byte-order mark says if it has one.
func readText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize))
	if len(text) == maxFileSize {
		return "", errors.New("too large for a configuration file")
	}
	return string(text), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func splitLines(text string) []string {
	return strings.Split(strings.TrimSuffix(lineEnds.Replace(text), "\n"), "\n")
}

// splitLine returns the words of a line. A comment has none.
func splitLine(line string) ([]string, error) {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return nil, nil
	}
	return splitWords(line)
}

func splitWords(text string) ([]string, error) {
	split, err := resp.SplitWords([]byte(text))
	words := make([]string, len(split))
	for i, word := range split {
		words[i] = string(word)
	}
	return words, err
}

// quote returns the word that splitWords reads as value.
func quote(value string) string {
	quoted := string(resp.AppendQuoted(nil, []byte(value)))
	if value != "" && len(quoted) == len(value)+len(`""`) && !strings.ContainsAny(value, " '") {
		return value
	}
	return quoted
}

// parseOptions reads --name value… --name value…. As for redis-server, the argument
// after a name is its value even if it starts with "--", except that --save needs none.
func parseOptions(source string, args []string) ([]directive, error) {
	var directives []directive
	for len(args) > 0 {
		origin := fmt.Sprintf("%s, option %d", source, len(directives)+1)
		option, isOption := strings.CutPrefix(args[0], "--")
		words, err := splitWords(option)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", origin, err)
		}
		if !isOption || len(words) == 0 {
			return nil, fmt.Errorf("%s: expected an option such as --port; a configuration file comes first", origin)
		}
		d := newDirective(origin, words)
		for args = args[1:]; len(args) > 0; args = args[1:] {
			if strings.HasPrefix(args[0], "--") && (len(d.args) > 0 || d.name == "save") {
				break
			}
			d.args = append(d.args, args[0])
		}
		if d.name == "save" && len(d.args) == 0 {
			d.args = []string{""}
		}
		directives = append(directives, d)
	}
	return directives, nil
}
