// Docs writes docs/commands.md and docs/settings.md from the tables. Run it with
//
//	go generate ./internal/tools/docs
package main

//go:generate go run .

import (
	"bytes"
	"embed"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const docsDir = "../../../docs"

//go:embed *.tmpl
var sources embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"cell": strings.NewReplacer("|", `\|`).Replace,
	"join": strings.Join,
}).ParseFS(sources, "*.tmpl"))

func main() {
	for name, data := range pages() {
		text, err := render(name, data)
		if err == nil {
			err = os.WriteFile(filepath.Join(docsDir, name), text, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// pages returns the data of each page.
func pages() map[string]any {
	return map[string]any{"commands.md": families(commandTable()), "settings.md": config.Describe()}
}

func render(name string, data any) ([]byte, error) {
	var text bytes.Buffer
	err := templates.ExecuteTemplate(&text, name+".tmpl", data)
	return text.Bytes(), err
}

func commandTable() *command.Table {
	s, _ := server.New(config.Default(), memory.NewBudget(1<<30), slog.New(slog.DiscardHandler)) // the defaults are valid
	return s.Table()
}
