package cli

import (
	"fmt"
	"strings"
)

// Count spells a number with its noun, as in "1 row" and "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// SpreadsheetText puts an apostrophe before text that a spreadsheet would take for a formula.
func SpreadsheetText(text string) string {
	if start := strings.TrimLeft(text, " "); start != "" && strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
		return "'" + text
	}
	return text
}
