package config

import (
	"maps"
	"slices"
)

// A Reference is the table as the docs show it.
type Reference struct {
	Sections    []Section
	Unsupported []Entry
	Ignored     []string
	OtherNames  map[string]string
}

// A Section is a group of the settings that have an effect.
type Section struct {
	Title   string
	Entries []Entry
}

// An Entry describes one setting.
type Entry struct {
	Name, Default, Takes, About string
	Immutable, Protected        bool
}

// Describe returns the reference.
func Describe() Reference {
	ref := Reference{Unsupported: entries(unsupportedRows), OtherNames: maps.Clone(otherNames)}
	for _, section := range sections {
		ref.Sections = append(ref.Sections, Section{section.title, entries(section.rows)})
	}
	for _, r := range ignoredRows() {
		ref.Ignored = append(ref.Ignored, r.name)
	}
	slices.Sort(ref.Ignored)
	return ref
}

func entries(rows []row) []Entry {
	var entries []Entry
	for _, r := range rows {
		entries = append(entries, Entry{r.name, r.initial, r.field(new(Settings)).takes(), r.about, r.is(immutable), r.is(protected)})
	}
	return entries
}
