package importer

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/pkg/ids"
)

// floatDigits is how many digits survive in a spreadsheet, or in any 64-bit float.
const floatDigits = 15

var (
	exponent      = regexp.MustCompile(`^-?\d+([.,]\d+[eE]\+?|[eE]\+)\d+$`)
	footer        = regexp.MustCompile(`^\(\d+ rows?( affected)?\)$`)
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}(([,'’\p{Zs}]\d{3})+([.,]0+)?|(\.\d{3}){1,2}(,0+)?|(\.\d{3}){4,})$`)

	errRounded = errors.New("is a number that a spreadsheet or a float has rounded; export that column again, as text")
	errGrouped = errors.New("looks like a number with thousands separators; export that column again, as text, or say --exact-ids")
	errNotText = errors.New("is not UTF-8, or has control characters; a spreadsheet should save the file as CSV UTF-8")
	// errZeroed is no fault of one row, so --skip-bad does not hide it.
	errZeroed = fmt.Errorf("has only zeros after %d digits, like every long id before it, so a spreadsheet has rounded them; "+
		"export that column again, as text, or say --exact-ids", floatDigits)
)

// An idReader refuses the ids that were damaged on their way into a file. They would count as other people.
// Its errors read on from the value.
type idReader struct {
	exact bool // take every id as it is

	// Long ids that end in zeros are a sign of rounding, until one is seen that does not.
	zeroed     []string
	zeros      int
	seenIntact bool
}

func (r *idReader) read(text string) (id string, err error) {
	switch {
	case len(text) > ids.MaxIDLen:
		return "", fmt.Errorf("is longer than %d bytes", ids.MaxIDLen)
	case r.exact:
		return text, nil
	case isNull(text):
		return "", errors.New("stands for a missing value; if it is a real id, say --exact-ids")
	case !isText(text):
		return "", errNotText
	case strings.HasPrefix(text, `="`):
		return "", errors.New("is a spreadsheet's formula; export the values")
	case strings.HasPrefix(text, "(") && footer.MatchString(text):
		return "", errors.New("is a database client's count of rows; delete that line, or say --skip-bad")
	}
	digits, rest := cutDigits(strings.TrimPrefix(text, "-"))
	switch {
	case digits == "":
		return text, nil
	case rest == "":
		return text, r.watchForZeros(digits)
	case !mayBeNumber(rest):
		return text, nil
	case isRounded(text):
		return "", errRounded
	case groupedDigits.MatchString(text):
		return "", errGrouped
	case len(rest) < 2 || rest[0] != '.' && rest[0] != ',' || strings.Trim(rest[1:], "0") != "":
		return text, nil
	case len(digits) > floatDigits:
		return "", errRounded
	}
	return strings.TrimSuffix(text, rest), nil // 42.0, from a column of floats
}

// mayBeNumber spares UUIDs and hashes the regular expressions. It is given what follows the first digits.
func mayBeNumber(rest string) bool {
	if rest[0] == 'e' || rest[0] == 'E' {
		return strings.HasPrefix(rest[1:], "+")
	}
	return rest[0] != '-' && (rest[0] < 'A' || rest[0] > 'z')
}

// watchForZeros fails once the zeros would be there by chance in one file in a million.
func (r *idReader) watchForZeros(digits string) error {
	const unlikely = 6
	switch {
	case r.seenIntact || len(digits) <= floatDigits || slices.Contains(r.zeroed, digits):
	case strings.Trim(digits[floatDigits:], "0") != "":
		r.seenIntact = true
	case len(strings.TrimRight(digits, "0")) >= floatDigits-2: // a round number was not rounded
		r.zeroed, r.zeros = append(r.zeroed, digits), r.zeros+len(digits)-floatDigits
		if r.zeros >= unlikely {
			return errZeroed
		}
	}
	return nil
}

// offsetOf places an id that is a number. It drops leading zeros, which the server does not take in an offset.
func offsetOf(id string, parts cli.Parts) (offset string, part int, err error) {
	n, err := strconv.ParseUint(id, 10, 64)
	part, place := parts.Place(n)
	switch {
	case err != nil || place > math.MaxUint32:
		return "", 0, fmt.Errorf("is not an offset from 0 to %d; --dict takes ids of any spelling", parts.ID(parts.Len()-1, math.MaxUint32))
	case place == n && id[0] != '0':
		return id, part, nil
	}
	return strconv.FormatUint(place, 10), part, nil
}

// isNull recognises how databases, data frames and spreadsheets write a missing value.
func isNull(text string) bool {
	switch text {
	case `\N`, "NULL", "null", "(null)", "None", "NaN", "nan", "<NA>", "NA", "N/A", "n/a", "undefined", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!":
		return true
	}
	return false
}

func isRounded(text string) bool { return exponent.MatchString(text) }

// isText refuses control characters, and the invisible or replacement characters that a conversion leaves behind.
func isText(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' { // the rest is not plain ASCII
			return !strings.ContainsFunc(text[i:], func(r rune) bool {
				return unicode.IsControl(r) || r == utf8.RuneError || r == '\u200b' || r == '\ufeff'
			})
		}
	}
	return true
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return text[:n], text[n:]
}

func isDigits(text string) bool {
	digits, rest := cutDigits(text)
	return digits != "" && rest == ""
}
