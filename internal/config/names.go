package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// ErrUnknown reports a name that is not in the table.
var ErrUnknown = errors.New("unknown setting")

// otherNames maps the older spellings, and Valkey's, to those in the table.
var otherNames = map[string]string{
	"aof_rewrite_cpulist":               "aof-rewrite-cpulist",
	"bgsave_cpulist":                    "bgsave-cpulist",
	"bio_cpulist":                       "bio-cpulist",
	"cluster-slave-no-failover":         "cluster-replica-no-failover",
	"cluster-slave-validity-factor":     "cluster-replica-validity-factor",
	"commandlog-execution-slower-than":  "slowlog-log-slower-than",
	"commandlog-slow-execution-max-len": "slowlog-max-len",
	"hash-max-ziplist-entries":          "hash-max-listpack-entries",
	"hash-max-ziplist-value":            "hash-max-listpack-value",
	"list-max-ziplist-size":             "list-max-listpack-size",
	"lua-time-limit":                    "busy-reply-threshold",
	"min-slaves-max-lag":                "min-replicas-max-lag",
	"min-slaves-to-write":               "min-replicas-to-write",
	"primaryauth":                       "masterauth",
	"primaryuser":                       "masteruser",
	"repl-ping-slave-period":            "repl-ping-replica-period",
	"server_cpulist":                    "server-cpulist",
	"slave-announce-ip":                 "replica-announce-ip",
	"slave-announce-port":               "replica-announce-port",
	"slave-ignore-maxmemory":            "replica-ignore-maxmemory",
	"slave-lazy-flush":                  "replica-lazy-flush",
	"slave-priority":                    "replica-priority",
	"slave-read-only":                   "replica-read-only",
	"slave-serve-stale-data":            "replica-serve-stale-data",
	"slaveof":                           "replicaof",
	"zset-max-ziplist-entries":          "zset-max-listpack-entries",
	"zset-max-ziplist-value":            "zset-max-listpack-value",
}

// rows is the whole table, and byName finds a row by any of its names.
var rows, byName = index()

var names = slices.Sorted(maps.Keys(byName))

func index() (rows []row, byName map[string]*row) {
	for _, section := range sections {
		rows = append(rows, section.rows...)
	}
	rows = slices.Concat(rows, unsupportedRows, ignoredRows())
	byName = map[string]*row{}
	for i, r := range rows {
		byName[r.name] = &rows[i]
	}
	for other, name := range otherNames {
		byName[other] = byName[name]
	}
	return rows, byName
}

func lookup(name string) *row { return byName[strings.ToLower(name)] }

// IsSecret reports whether the value of the named setting must not be shown.
func IsSecret(name string) bool {
	r := lookup(name)
	return r != nil && r.is(secret)
}

// All yields every name of every setting, in alphabetical order, with its value.
func (s *Settings) All(yield func(name, value string) bool) {
	for _, name := range names {
		if !yield(name, byName[name].field(s).get()) {
			return
		}
	}
}
