package main

import (
	"slices"
	"strings"
)

// A sheet is the benchmark's Markdown, read back: that of one run, or the published results of several.
type sheet struct {
	runs   []string            // a line of the header for each run
	titles []string            // of the columns, which are the same in all tables
	cells  map[string][]string // by the row's name, which is its first cell
}

func parseSheet(markdown string) sheet {
	s := sheet{cells: map[string][]string{}}
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, runPrefix) {
			s.runs = append(s.runs, line)
		}
		inner, inTable := strings.CutPrefix(line, "| ")
		cells := strings.Split(strings.TrimSuffix(inner, " |"), " | ")
		switch {
		case !inTable || cells[0] == "---":
		case cells[0] == "Work":
			s.titles = cells
		default:
			s.cells[cells[0]] = cells
		}
	}
	return s
}

// cell returns nothing for a row or a column that the sheet lacks.
func (s sheet) cell(name, title string) string {
	cells, column := s.cells[name], slices.Index(s.titles, title)
	if column < 0 || column >= len(cells) {
		return nothing
	}
	return cells[column]
}

// update takes the rows that a newer run measured, and marks them with its commit. It keeps the
// others if they are still among rows, and forgets the runs of which no row is left.
func (s sheet) update(newer sheet, commit string, rows []row) sheet {
	merged := sheet{titles: append(slices.Clone(newer.titles), "Commit"), cells: map[string][]string{}}
	kept := map[string]bool{}
	for _, r := range rows {
		if newer.cell(r.name, "Bitloom") != nothing {
			merged.cells[r.name] = append(slices.Clone(newer.cells[r.name]), commit)
		} else if cells, ok := s.cells[r.name]; ok {
			merged.cells[r.name] = cells
			kept[s.cell(r.name, "Commit")] = true
		}
	}
	merged.runs = slices.Clone(newer.runs)
	for _, run := range s.runs {
		commit, _, _ := strings.Cut(strings.TrimPrefix(run, runPrefix), ":")
		if kept[commit] && !slices.Contains(merged.runs, run) {
			merged.runs = append(merged.runs, run)
		}
	}
	return merged
}

func (s sheet) header() string { return strings.Join(s.runs, "\n") + "\n" + method }

// table has those of the named rows that have been measured, and is empty if none has.
func (s sheet) table(names []string) string {
	var table strings.Builder
	for _, name := range names {
		if cells, ok := s.cells[name]; ok {
			if table.Len() == 0 {
				printTitles(&table, s.titles)
			}
			printLine(&table, cells)
		}
	}
	return table.String()
}

// tables puts each row under its heading.
func (s sheet) tables(rows []row) string {
	var text strings.Builder
	var names []string
	for i, r := range rows {
		names = append(names, r.name)
		if i+1 < len(rows) && rows[i+1].heading == r.heading {
			continue
		}
		if table := s.table(names); table != "" {
			text.WriteString("\n### " + r.heading + "\n\n" + table)
		}
		names = nil
	}
	return text.String()
}
