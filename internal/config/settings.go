// Package config holds the one table of settings, from which the command line and
// CONFIG GET and SET all work. Names and values are spelled as for redis-server.
package config

import (
	"log/slog"
	"math"
)

// Settings is a complete set of values. One that is in use is never changed.
type Settings struct {
	Bind              []string
	Port              int
	ProtectedMode     bool
	Dir               string
	LogLevel          slog.Level
	Databases         int
	OutputLimit       int
	QueryLimit        int
	HLLSparseMaxBytes int
}

// A setting is one row of the table.
type setting struct {
	name      string
	initial   string
	immutable bool
	field     func(*Settings) field
}

var settings = []setting{
	{"bind", "* -::*", true, func(s *Settings) field { return words{&s.Bind} }},
	{"port", "6379", true, func(s *Settings) field { return integer{&s.Port, 0, math.MaxUint16} }},
	{"protected-mode", "yes", false, func(s *Settings) field { return boolean{&s.ProtectedMode} }},
	{"dir", ".", true, func(s *Settings) field { return directory{&s.Dir} }},
	{"loglevel", "notice", true, func(s *Settings) field { return logLevel{&s.LogLevel} }},
	{"databases", "16", true, func(s *Settings) field { return integer{&s.Databases, 1, 1024} }},
	{"save", "", false, func(*Settings) field { return fixed{"", noPersistence} }},
	{"appendonly", "no", false, func(*Settings) field { return fixed{"no", noPersistence} }},
	{"client-output-buffer-limit", "normal 0 0 0", false, func(s *Settings) field { return outputLimit{&s.OutputLimit} }},
	{"client-query-buffer-limit", "1gb", false, func(s *Settings) field { return size{&s.QueryLimit, 1 << 20} }},
	{"hll-sparse-max-bytes", "3000", false, func(s *Settings) field { return size{&s.HLLSparseMaxBytes, 0} }},
}

const noPersistence = "Bitloom keeps its data in memory only"

// Default returns the settings of a server that was given none.
func Default() *Settings {
	s := new(Settings)
	for _, row := range settings {
		if err := row.field(s).set(row.initial); err != nil {
			panic(err)
		}
	}
	return s
}

// All yields the name and value of every setting.
func (s *Settings) All(yield func(name, value string) bool) {
	for _, row := range settings {
		if !yield(row.name, row.field(s).get()) {
			return
		}
	}
}
