package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// formats has, for each name, a function that begins the output and returns what writes one id.
var formats = map[string]func(*bufio.Writer) func(id string) error{"lines": asLines, "jsonl": asJSON, "csv": asCSV}

func asLines(out *bufio.Writer) func(string) error {
	return func(id string) error {
		if id == "" || strings.ContainsFunc(id, unicode.IsControl) {
			return fmt.Errorf("the id %q cannot stand on a line of its own; use --format jsonl", id)
		}
		_, _ = out.WriteString(id) // the writer keeps its error
		return out.WriteByte('\n')
	}
}

func asJSON(out *bufio.Writer) func(string) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(id string) error {
		if !utf8.ValidString(id) {
			return encoder.Encode(map[string][]byte{"id_base64": []byte(id)})
		}
		return encoder.Encode(struct {
			ID string `json:"id"`
		}{id})
	}
}

func asCSV(out *bufio.Writer) func(string) error {
	_, _ = out.WriteString("id\n") // the writer keeps its error
	rows := csv.NewWriter(out)     // it writes straight into a bufio.Writer
	return func(id string) error { return rows.Write([]string{cli.SpreadsheetText(id)}) }
}
