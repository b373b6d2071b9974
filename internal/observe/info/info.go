package server

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A report is INFO's text as it is written.
type report struct {
	strings.Builder
	*Server
	data   keyspace.Databases
	config *config.Settings
}

// oneLine keeps a file name from breaking the format.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func (r *report) add(field string, value any) {
	r.WriteString(field + ":" + oneLine.Replace(fmt.Sprint(value)) + "\r\n")
}

func (r *report) addf(field, format string, values ...any) {
	r.add(field, fmt.Sprintf(format, values...))
}

func (r *report) addSize(field string, size int64) {
	r.add(field, size)
	r.add(field+"_human", humanBytes(size))
}

var infoSections = []struct {
	name      string
	byDefault bool
	write     func(*report)
}{
	{"Server", true, (*report).server},
	{"Clients", true, (*report).clientCounts},
	{"Memory", true, (*report).memory},
	{"Persistence", true, (*report).persistence},
	{"Stats", true, (*report).stats},
	{"Replication", true, func(r *report) { r.replication.Info(r.add) }},
	{"CPU", true, (*report).cpu},
	{"Modules", true, func(*report) {}},
	{"Commandstats", false, (*report).commandStats},
	{"Errorstats", true, (*report).errorStats},
	{"Latencystats", false, (*report).latencyStats},
	{"Cluster", true, func(r *report) { r.add("cluster_enabled", 0) }},
	{"Keyspace", true, (*report).keyspace},
}

func (s *Server) info(c *command.Call) error {
	asked := c.Args.Rest()
	wants := func(name string) bool {
		return slices.ContainsFunc(asked, func(arg []byte) bool { return command.IsWord(arg, name) })
	}
	all, defaults := wants("all") || wants("everything"), len(asked) == 0 || wants("default")
	publishCaller(c)
	r := &report{Server: s, data: c.Tx.Databases(), config: c.Settings()}
	for _, section := range infoSections {
		if all || defaults && section.byDefault || wants(section.name) {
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
	uptime := int64(time.Since(r.started).Seconds())
	executable, _ := os.Executable()
	r.add("redis_version", redisVersion)
	r.add("bitloom_version", Version)
	r.add("redis_mode", "standalone")
	r.add("os", runtime.GOOS+" "+runtime.GOARCH)
	r.add("arch_bits", strconv.IntSize)
	r.add("go_version", runtime.Version())
	r.add("vector_level", simd.Active())
	r.add("process_id", os.Getpid())
	r.add("run_id", r.runID)
	r.add("tcp_port", r.config.Port)
	r.add("server_time_usec", time.Now().UnixMicro())
	r.add("uptime_in_seconds", uptime)
	r.add("uptime_in_days", uptime/(24*60*60))
	r.add("executable", executable)
	r.add("config_file", r.config.ConfigFile)
}

func (r *report) clientCounts() {
	clients, subscribed, watching, blocked := r.allClients(), 0, 0, 0
	for _, c := range clients {
		if c.Subscribed() {
			subscribed++
		}
		blocked += bit(c.blocked())
		watching += min(c.published().transaction.Watched, 1)
	}
	tracked, _, _, _ := r.tracker.Counts()
	r.add("connected_clients", len(clients))
	r.add("maxclients", r.config.MaxClients)
	r.add("blocked_clients", blocked)
	r.add("tracking_clients", tracked)
	r.add("pubsub_clients", subscribed)
	r.add("watching_clients", watching)
}

func (r *report) memory() {
	used, data, resident := r.store.Budget.Used(), r.store.Budget.Data(), memory.Resident()
	r.addSize("used_memory", used)
	r.addSize("used_memory_rss", resident)
	r.addSize("used_memory_peak", r.counters.notePeak(used))
	r.add("used_memory_overhead", used-data)
	r.add("used_memory_dataset", data)
	r.addSize("total_system_memory", r.store.Budget.Machine())
	r.addSize("used_memory_scripts", int64(r.scripts.Stats().Bytes))
	r.add("number_of_cached_scripts", r.scripts.Stats().Cached)
	r.addSize("maxmemory", int64(r.config.MaxMemory))
	r.add("maxmemory_policy", r.config.MaxMemoryPolicy)
	r.addf("mem_fragmentation_ratio", "%.2f", float64(resident)/float64(max(used, 1)))
	r.add("mem_fragmentation_bytes", resident-used)
	r.add("mem_clients_normal", used-data)
	r.add("mem_not_counted_for_evict", used-data)
	r.add("mem_allocator", "go")
	r.add("lazyfree_pending_objects", 0) // the collector frees everything, so nothing is queued
}

func (r *report) persistence() {
	s := r.files.Status()
	r.add("loading", bit(r.files.Loading()))
	if r.files.Loading() {
		r.add("loading_start_time", s.LoadStarted.Unix())
		r.add("loading_total_bytes", s.LoadBytes)
		r.add("loading_loaded_bytes", s.LoadedBytes)
		r.addf("loading_loaded_perc", "%.2f", 100*float64(s.LoadedBytes)/float64(max(s.LoadBytes, 1)))
	}
	// A job that waits only for the scheduler's next look counts as started.
	rewriting := s.Rewrite.Running || s.Rewrite.Scheduled && !s.Save.Running
	r.add("rdb_changes_since_last_save", r.data.Stats().Changes-s.SavedChanges)
	r.add("rdb_bgsave_in_progress", bit(s.Save.Running || s.Save.Scheduled && !rewriting))
	r.add("rdb_last_save_time", s.Save.LastSuccess.Unix())
	r.add("rdb_last_bgsave_status", outcome(s.Save.Failures == 0))
	r.addDurations("rdb_%s_bgsave_time_sec", &s.Save)
	r.add("rdb_saves", s.Save.Successes)
	r.add("rdb_last_load_keys_loaded", s.LoadedKeys)
	r.add("rdb_compact_bitmaps", bit(s.Compact))
	r.add("rdb_id_dictionaries", s.Dicts)
	r.add("aof_enabled", bit(s.LogOn))
	r.add("aof_rewrite_in_progress", bit(rewriting))
	r.add("aof_rewrite_scheduled", bit(s.Rewrite.Scheduled && !rewriting))
	r.addDurations("aof_%s_rewrite_time_sec", &s.Rewrite)
	r.add("aof_last_bgrewrite_status", outcome(s.Rewrite.Failures == 0))
	r.add("aof_rewrites", s.Rewrite.Successes)
	r.add("aof_last_write_status", outcome(s.LogTrouble == nil))
	if s.LogOn {
		r.add("aof_current_size", s.LogSize)
		r.add("aof_base_size", s.LogBaseSize)
	}
}

func (r *report) addDurations(field string, job *persist.Job) {
	last, current := -1, -1
	if job.LastDuration > 0 {
		last = int(job.LastDuration.Seconds())
	}
	if job.Running {
		current = int(time.Since(job.Started).Seconds())
	}
	r.add(fmt.Sprintf(field, "last"), last)
	r.add(fmt.Sprintf(field, "current"), current)
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}

func outcome(ok bool) string {
	if ok {
		return "ok"
	}
	return "err"
}

func (r *report) stats() {
	sums, rates, keys := r.totals(), r.counters.rates(), r.data.Stats()
	_, trackedKeys, trackedItems, prefixes := r.tracker.Counts()
	var errorReplies int64
	for _, count := range r.table.Errors() {
		errorReplies += count
	}
	r.add("total_connections_received", sums[connections])
	r.add("total_commands_processed", sums[commandsRun])
	r.add("instantaneous_ops_per_sec", rates[commandsRun])
	r.add("total_net_input_bytes", sums[bytesIn])
	r.add("total_net_output_bytes", sums[bytesOut])
	r.addf("instantaneous_input_kbps", "%.2f", float64(rates[bytesIn])/1024)
	r.addf("instantaneous_output_kbps", "%.2f", float64(rates[bytesOut])/1024)
	r.add("rejected_connections", sums[rejectedConnections])
	syncs := r.Replication().Syncs
	r.add("sync_full", syncs.Full)
	r.add("sync_partial_ok", syncs.Resumed)
	r.add("sync_partial_err", syncs.NotResumed)
	r.add("expired_keys", keys.Expired)
	r.add("expired_subkeys", keys.ExpiredFields)
	r.add("evicted_keys", keys.Evicted)
	r.add("evicted_scripts", r.scripts.Stats().Evicted)
	r.add("keyspace_hits", keys.Hits)
	r.add("keyspace_misses", keys.Misses)
	r.add("pubsub_channels", r.hub.Count(pubsub.Channel))
	r.add("pubsub_patterns", r.hub.Count(pubsub.Pattern))
	r.add("pubsubshard_channels", r.hub.Count(pubsub.ShardChannel))
	r.add("tracking_total_keys", trackedKeys)
	r.add("tracking_total_items", trackedItems)
	r.add("tracking_total_prefixes", prefixes)
	r.add("unexpected_error_replies", r.files.Skipped())
	r.add("total_error_replies", errorReplies)
	r.add("client_query_buffer_limit_disconnections", sums[queryLimitHits])
	r.add("client_output_buffer_limit_disconnections", sums[outputLimitHits])
	r.denials()
}

func (r *report) cpu() {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	r.addf("used_cpu_sys", "%.6f", time.Duration(usage.Stime.Nano()).Seconds())
	r.addf("used_cpu_user", "%.6f", time.Duration(usage.Utime.Nano()).Seconds())
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (r *report) commandStats() {
	for _, c := range r.table.Entries() {
		if s := c.Stats(); s.Calls+s.Rejected > 0 {
			r.addf("cmdstat_"+c.FullName(), "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				s.Calls, s.Time.Microseconds(), micros(s.Time)/float64(max(s.Calls, 1)), s.Rejected, s.Failed)
		}
	}
}

func (r *report) errorStats() {
	counts := r.table.Errors()
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		r.addf("errorstat_"+strings.ReplaceAll(code, ":", "_"), "count=%d", counts[code])
	}
}

func (r *report) latencyStats() {
	for _, c := range r.table.Entries() {
		if s := c.Stats(); s.Calls > 0 {
			r.addf("latency_percentiles_usec_"+c.FullName(), "p50=%.3f,p99=%.3f,p99.9=%.3f",
				micros(s.Percentile(50)), micros(s.Percentile(99)), micros(s.Percentile(99.9)))
		}
	}
}

func (r *report) keyspace() {
	for db := range r.store.Databases {
		if count := r.data.Count(db); count.Keys > 0 {
			r.addf(fmt.Sprint("db", db), "keys=%d,expires=%d,avg_ttl=%d,subexpiry=%d",
				count.Keys, count.Expiring, r.data.AverageTTL(db), count.ExpiringParts)
		}
	}
}
