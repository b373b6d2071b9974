package server

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/simd"
)

// A report is INFO's text as it is written.
type report struct {
	strings.Builder
	*Server
	tx *keyspace.Tx
}

func (r *report) add(field string, value any) { fmt.Fprintf(r, "%s:%v\r\n", field, value) }

var infoSections = []struct {
	name  string
	write func(*report)
}{
	{"Server", (*report).server},
	{"Clients", (*report).clientCounts},
	{"Memory", (*report).memory},
	{"Persistence", (*report).persistence},
	{"Stats", (*report).stats},
	{"Replication", (*report).replication},
	{"Keyspace", (*report).keyspace},
}

func (s *Server) info(c *command.Call) error {
	asked := c.Args.Rest()
	wants := func(name string) bool {
		return slices.ContainsFunc(asked, func(arg []byte) bool { return command.IsWord(arg, name) })
	}
	all := len(asked) == 0 || wants("default") || wants("all") || wants("everything")
	r := &report{Server: s, tx: c.Tx}
	for _, section := range infoSections {
		if all || wants(section.name) {
			if r.Len() > 0 {
				r.WriteString("\r\n")
			}
			r.WriteString("# " + section.name + "\r\n")
			section.write(r)
		}
	}
	c.Reply.Text(r.String())
	return nil
}

func (r *report) server() {
	r.add("redis_version", redisVersion)
	r.add("bitloom_version", Version)
	r.add("redis_mode", "standalone")
	r.add("os", runtime.GOOS+" "+runtime.GOARCH)
	r.add("arch_bits", strconv.IntSize)
	r.add("vector_level", simd.Active())
	r.add("process_id", os.Getpid())
	r.add("run_id", r.runID)
	r.add("tcp_port", r.settings.Get().Port)
	r.add("uptime_in_seconds", int64(time.Since(r.started).Seconds()))
}

func (r *report) clientCounts() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add("connected_clients", len(r.clients))
}

func (r *report) memory() {
	r.add("used_memory", r.store.Budget.Used())
	r.add("used_memory_rss", memory.Resident())
	r.add("used_memory_dataset", r.store.Budget.Data())
	r.add("total_system_memory", r.store.Budget.Machine())
}

func (r *report) persistence() {
	r.add("loading", 0)
	r.add("rdb_changes_since_last_save", r.tx.Stats().Changes)
	r.add("aof_enabled", 0)
}

func (r *report) stats() {
	r.mu.Lock()
	r.add("total_connections_received", r.lastID)
	r.mu.Unlock()
	stats := r.tx.Stats()
	r.add("total_commands_processed", r.commandsRun.Load())
	r.add("expired_keys", stats.Expired)
	r.add("keyspace_hits", stats.Hits)
	r.add("keyspace_misses", stats.Misses)
}

func (r *report) replication() {
	r.add("role", "master")
	r.add("connected_slaves", 0)
}

func (r *report) keyspace() {
	for db := range r.store.Databases {
		if keys, expiring := r.tx.Count(db); keys > 0 {
			r.add(fmt.Sprint("db", db), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=0", keys, expiring))
		}
	}
}
