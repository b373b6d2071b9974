package resp

import (
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWordsAreSplitAsRedisSplitsThem(t *testing.T) {
	for line, want := range map[string][]string{
		" \t\v\f\r\n":          nil,
		"a  b\tc\r":            {"a", "b", "c"},
		"a\vb \xff":            {"a\vb", "\xff"},
		`"" ''`:                {"", ""},
		`a"b c" d'e f'`:        {"ab c", "de f"},
		`"\n\r\t\b\a\"\\\q"`:   {"\n\r\t\b\a\"\\q"},
		`"\x41\xfF\x4g\x+1\x"`: {"A\xffx4gx+1x"},
		`'\n\'"' \n`:           {`\n'"`, `\n`},
	} {
		words, err := SplitWords([]byte(line))
		require.NoError(t, err, line)
		assert.Equal(t, want, texts(words), line)
	}
	for _, line := range []string{`"`, `'a`, `"a\"`, `"a\`, `'a\'`, `"a"b`, `'a''b'`} {
		_, err := SplitWords([]byte(line))
		assert.ErrorIs(t, err, ErrUnbalancedQuotes, line)
	}
}

func FuzzQuotedWordsAreReadBack(f *testing.F) {
	for c := range 256 {
		f.Add([]byte{byte(c)}, []byte{'\\', byte(c), '4', '1'})
	}
	f.Add([]byte{}, []byte(`a "b" 'c'`))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		line := AppendQuoted(append(AppendQuoted(nil, first), ' '), second)
		require.Regexp(t, `^[ -~]*$`, string(line))
		words, err := SplitWords(line)
		require.NoError(t, err)
		require.Equal(t, []string{string(first), string(second)}, texts(words))
	})
}

func FuzzOnlyTheCanonicalSpellingIsAnInteger(f *testing.F) {
	for _, text := range []string{
		"", "-", "0", "-0", "00", "01", "-01", "+1", " 1", "1 ", "1.0", "1_0", "/", ":", "7", "-7",
		strconv.Itoa(math.MaxInt64), strconv.Itoa(math.MinInt64), "9223372036854775808", "-9223372036854775809",
		"9999999999999999999", "18446744073709551617",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseInt(text, 10, 64)
		n, ok := ParseInt([]byte(text))
		require.Equal(t, err == nil && strconv.FormatInt(want, 10) == text, ok)
		if ok {
			require.Equal(t, want, n)
		}
	})
}

var (
	// wordPattern is the grammar of a word, with its plain, double-quoted and single-quoted parts.
	wordPattern = regexp.MustCompile(`(?s)^([^ \t\r\n"']*)(?:(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\+[^\\])*)')(?:[ \t\r\n\v\f]|$)|[ \t\r\n]|$)`)
	escape      = regexp.MustCompile(`(?s)\\(x[[:xdigit:]]{2}|.)`)
)

func splitByGrammar(line string) (words []string, ok bool) {
	for line = strings.TrimLeft(line, spaces); line != ""; line = strings.TrimLeft(line, spaces) {
		parts := wordPattern.FindStringSubmatch(line)
		if parts == nil {
			return nil, false
		}
		doubled := escape.ReplaceAllStringFunc(parts[2], func(e string) string {
			if text, err := strconv.Unquote(`"` + e + `"`); err == nil && e != `\v` && e != `\f` {
				return text
			}
			return e[1:]
		})
		words, line = append(words, parts[1]+doubled+strings.ReplaceAll(parts[3], `\'`, "'")), line[len(parts[0]):]
	}
	return words, true
}

func FuzzAnInlineCommandIsSplitAsItsGrammarSays(f *testing.F) {
	for _, line := range []string{`SET a"b c" 'it\'s' "\x41\n\q"`, `"a"b`, `'a\\' b'`, "a\vb \xff\r", `"open`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		line = " " + strings.ReplaceAll(line[:min(len(line), 1000)], "\n", "")
		commands, err := readAll(new(meter).reader(roomy, strings.NewReader(line+"\n")))
		want, ok := splitByGrammar(line)
		require.Equal(t, ok, errors.Is(err, io.EOF), "%v", err)
		require.Equal(t, want, slices.Concat(commands...))
	})
}
