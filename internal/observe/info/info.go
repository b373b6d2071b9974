package info

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/commands/admin"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

var sections = []struct {
	name      string
	byDefault bool
	write     func(*report)
}{
	{"Server", true, (*report).server},
	{"Clients", true, (*report).clients},
	{"Memory", true, (*report).memory},
	{"Persistence", true, (*report).persistence},
	{"Stats", true, (*report).stats},
	{"Replication", true, func(r *report) { r.Replication.Info(r.add) }},
	{"CPU", true, (*report).cpu},
	{"Modules", true, (*report).modules},
	{"Commandstats", false, (*report).commandStats},
	{"Errorstats", true, (*report).errorStats},
	{"Latencystats", false, (*report).latencyStats},
	{"Cluster", true, func(r *report) { r.add("cluster_enabled", bit(r.config.ClusterEnabled)) }},
	{"Keyspace", true, (*report).keyspace},
}

func (r *report) server() {
	uptime := int64(time.Since(r.Started).Seconds())
	r.add("redis_version", r.RedisVersion)
	hash, modified := commit()
	r.add("redis_git_sha1", hash)
	r.add("redis_git_dirty", bit(modified))
	r.add("bitloom_version", r.Version)
	r.add("redis_mode", r.config.Mode())
	r.add("os", runtime.GOOS+" "+runtime.GOARCH)
	r.add("arch_bits", strconv.IntSize)
	r.add("multiplexing_api", map[string]string{"linux": "epoll", "darwin": "kqueue"}[runtime.GOOS])
	r.add("go_version", runtime.Version())
	r.add("vector_level", simd.Active())
	r.add("process_id", processID)
	r.add("process_supervised", "no")
	r.add("run_id", r.RunID)
	r.add("tcp_port", r.config.Port)
	r.add("server_time_usec", time.Now().UnixMicro())
	r.add("uptime_in_seconds", uptime)
	r.add("uptime_in_days", uptime/(24*60*60))
	r.add("hz", int64(time.Second/r.Tick))
	r.add("executable", executable())
	r.add("config_file", r.config.ConfigFile)
	r.listeners()
}

// listeners numbers them as Redis does.
func (r *report) listeners() {
	bound := ",bind=" + strings.Join(r.config.Bind, ",bind=") + ",port="
	if r.config.Port != 0 {
		r.add("listener0", "name=tcp"+bound+strconv.Itoa(r.config.Port))
	}
	if r.config.UnixSocket != "" {
		r.add("listener1", "name=unix,bind="+r.config.UnixSocket)
	}
	if r.config.TLSPort != 0 {
		r.add("listener2", "name=tls"+bound+strconv.Itoa(r.config.TLSPort))
	}
}

func (r *report) memory() {
	used, data, resident := r.Store.Budget.Used(), r.Store.Budget.Data(), memory.Resident()
	r.addSize("used_memory", used)
	r.addSize("used_memory_rss", resident)
	peak := max(r.sampled.peakMemory, used)
	r.addSize("used_memory_peak", peak)
	r.add("used_memory_peak_time", r.sampled.peakTime.Unix())
	r.addPercent("used_memory_peak_perc", used, peak)
	r.add("used_memory_startup", 0) // the runtime's own memory is not counted
	r.add("used_memory_overhead", used-data)
	r.add("used_memory_dataset", data)
	r.addPercent("used_memory_dataset_perc", data, used)
	r.allocator()
	r.addSize("total_system_memory", r.Store.Budget.Machine())
	scripts, libraries := r.Scripts.Stats(), r.Store.Libraries().Stats()
	r.add("used_memory_scripts_eval", scripts.Bytes)
	r.add("number_of_cached_scripts", scripts.Cached)
	r.add("number_of_functions", libraries.Functions)
	r.add("number_of_libraries", libraries.Libraries)
	r.add("used_memory_functions", libraries.Bytes)
	r.addSize("used_memory_scripts", int64(scripts.Bytes+libraries.Bytes))
	r.addSize("maxmemory", int64(r.config.MaxMemory))
	r.add("maxmemory_policy", r.config.MaxMemoryPolicy)
	r.addFloat("mem_fragmentation_ratio", 2, float64(resident)/float64(max(used, 1)))
	r.add("mem_fragmentation_bytes", resident-used)
	backlog := int64(r.Store.Backlog.Memory())
	r.add("mem_replication_backlog", backlog)
	r.add("mem_total_replication_buffers", backlog) // all replicas read the backlog
	r.add("mem_clients_normal", max(used-data-backlog-int64(scripts.Bytes), 0))
	r.add("mem_aof_buffer", r.Files.Status().LogUnwritten)
	r.addZeros("mem_cluster_links", "active_defrag_running")
	r.add("mem_not_counted_for_evict", used-data)
	r.add("mem_allocator", "go")
	r.addZeros("lazyfree_pending_objects", "lazyfreed_objects") // the collector frees everything, so nothing is queued
}

// allocator describes Go's heap: its objects, the spans that hold them, and those not yet given back.
func (r *report) allocator() {
	heap := [...]metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(heap[:])
	allocated := int64(heap[0].Value.Uint64())
	active := allocated + int64(heap[1].Value.Uint64())
	resident := active + int64(heap[2].Value.Uint64())
	r.add("allocator_allocated", allocated)
	r.add("allocator_active", active)
	r.add("allocator_resident", resident)
	r.addFloat("allocator_frag_ratio", 2, float64(active)/float64(allocated))
	r.add("allocator_frag_bytes", active-allocated)
	r.addFloat("allocator_rss_ratio", 2, float64(resident)/float64(active))
	r.add("allocator_rss_bytes", resident-active)
}

func (r *report) persistence() {
	s := r.Files.Status()
	r.add("loading", bit(r.Files.Loading()))
	link := r.Replication.Status().Link
	r.add("async_loading", bit(link != nil && link.State == replication.Copying && !r.Files.Loading()))
	if r.Files.Loading() {
		r.add("loading_start_time", s.LoadStarted.Unix())
		r.add("loading_total_bytes", s.LoadBytes)
		r.add("loading_loaded_bytes", s.LoadedBytes)
		r.addFloat("loading_loaded_perc", 2, 100*float64(s.LoadedBytes)/float64(max(s.LoadBytes, 1)))
		r.add("loading_eta_seconds", int64(time.Since(s.LoadStarted).Seconds()*float64(s.LoadBytes-s.LoadedBytes)/float64(max(s.LoadedBytes, 1))))
	}
	// A job that waits only for the scheduler's next look counts as started.
	rewriting := s.Rewrite.Running || s.Rewrite.Scheduled && !s.Save.Running
	r.add("rdb_changes_since_last_save", r.data.Stats().Changes-s.SavedChanges)
	r.add("rdb_bgsave_in_progress", bit(s.Save.Running || s.Save.Scheduled && !rewriting))
	r.add("rdb_last_save_time", s.Save.LastSuccess.Unix())
	r.add("rdb_last_bgsave_status", outcome(s.Save.Failures == 0))
	r.addDurations("rdb_last_bgsave_time_sec", "rdb_current_bgsave_time_sec", &s.Save)
	r.add("rdb_saves", s.Save.Successes)
	r.add("rdb_saves_consecutive_failures", s.Save.Failures)
	r.add("rdb_last_load_keys_expired", s.ExpiredKeys)
	r.add("rdb_last_load_keys_loaded", s.LoadedKeys)
	r.add("rdb_compact_bitmaps", bit(s.Compact))
	r.add("rdb_id_dictionaries", s.Dicts)
	r.add("rdb_windowed_filters", s.Windows)
	for tier := range keyspace.Tiers {
		r.add("bitmaps_"+tier.String(), s.Tiers.Bitmaps[tier])
		r.add("bitmaps_"+tier.String()+"_memory", s.Tiers.Memory[tier])
	}
	r.add("bitmaps_cold_disk", s.Tiers.ColdBytes)
	r.add("cold_status", outcome(s.Tiers.Trouble == nil))
	r.add("aof_enabled", bit(s.LogOn))
	r.add("aof_rewrite_in_progress", bit(rewriting))
	r.add("aof_rewrite_scheduled", bit(s.Rewrite.Scheduled && !rewriting))
	r.addDurations("aof_last_rewrite_time_sec", "aof_current_rewrite_time_sec", &s.Rewrite)
	r.add("aof_last_bgrewrite_status", outcome(s.Rewrite.Failures == 0))
	r.add("aof_rewrites", s.Rewrite.Successes)
	r.add("aof_rewrites_consecutive_failures", s.Rewrite.Failures)
	r.addZeros("module_fork_in_progress")
	r.add("aof_last_write_status", outcome(s.LogTrouble == nil))
	if s.LogOn {
		r.add("aof_current_size", s.LogSize)
		r.add("aof_base_size", s.LogBaseSize)
		r.add("aof_pending_rewrite", bit(s.Rewrite.Scheduled && !rewriting))
		r.add("aof_buffer_length", s.LogUnwritten)
	}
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
	sums, rates := r.totals()
	keys := r.data.Stats()
	_, trackedKeys, trackedItems, prefixes := r.Tracker.Counts()
	var errorReplies int64
	for _, count := range r.Table.Errors() {
		errorReplies += count
	}
	r.add("total_connections_received", sums[clients.Accepted])
	r.add("total_commands_processed", sums[clients.Commands])
	r.add("instantaneous_ops_per_sec", rates[clients.Commands])
	r.add("total_net_input_bytes", sums[clients.BytesIn])
	r.add("total_net_output_bytes", sums[clients.BytesOut])
	r.addFloat("instantaneous_input_kbps", 2, float64(rates[clients.BytesIn])/1024)
	r.addFloat("instantaneous_output_kbps", 2, float64(rates[clients.BytesOut])/1024)
	received, sent := r.Replication.Traffic()
	r.add("total_net_repl_input_bytes", received)
	r.add("total_net_repl_output_bytes", sent)
	r.addFloat("instantaneous_input_repl_kbps", 2, float64(r.sampled.trafficPerSecond[0])/1024)
	r.addFloat("instantaneous_output_repl_kbps", 2, float64(r.sampled.trafficPerSecond[1])/1024)
	r.add("rejected_connections", sums[clients.Rejected])
	syncs := r.Replication.Status().Syncs
	r.add("sync_full", syncs.Full)
	r.add("sync_partial_ok", syncs.Resumed)
	r.add("sync_partial_err", syncs.NotResumed)
	r.add("expired_keys", keys.Expired)
	r.add("expired_subkeys", keys.ExpiredFields)
	r.add("expired_time_cap_reached_count", r.sampled.sweepsCut)
	r.add("expire_cycle_cpu_milliseconds", r.sampled.sweeping.Milliseconds())
	r.add("evicted_keys", keys.Evicted)
	r.add("evicted_clients", sums[clients.Evicted])
	r.add("evicted_scripts", r.Scripts.Stats().Evicted)
	r.add("keyspace_hits", keys.Hits)
	r.add("keyspace_misses", keys.Misses)
	r.add("pubsub_channels", r.Hub.Count(pubsub.Channel))
	r.add("pubsub_patterns", r.Hub.Count(pubsub.Pattern))
	r.add("pubsubshard_channels", r.Hub.Count(pubsub.ShardChannel))
	r.add("tracking_total_keys", trackedKeys)
	r.add("tracking_total_items", trackedItems)
	r.add("tracking_total_prefixes", prefixes)
	r.add("unexpected_error_replies", r.Files.Skipped())
	r.add("total_error_replies", errorReplies)
	r.add("client_query_buffer_limit_disconnections", sums[clients.QueryLimitHits])
	r.add("client_output_buffer_limit_disconnections", sums[clients.OutputLimitHits])
	slow := r.SlowLog.Stats()
	r.add("slowlog_commands_count", slow.Count)
	r.addFloat("slowlog_commands_time_ms_max", 2, micros(slow.Longest)/1000)
	r.addFloat("slowlog_commands_time_ms_sum", 2, micros(slow.Total)/1000)
	r.addZeros("latest_fork_usec", "total_forks", "migrate_cached_sockets", "slave_expires_tracked_keys", "active_defrag_hits",
		"active_defrag_misses", "active_defrag_key_hits", "active_defrag_key_misses", "total_active_defrag_time", "current_active_defrag_time")
	r.denials()
}

func (r *report) cpu() {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	r.addFloat("used_cpu_sys", 6, time.Duration(usage.Stime.Nano()).Seconds())
	r.addFloat("used_cpu_user", 6, time.Duration(usage.Utime.Nano()).Seconds())
	r.addFloat("used_cpu_sys_children", 6, 0) // the server starts no process
	r.addFloat("used_cpu_user_children", 6, 0)
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (r *report) commandStats() {
	for _, c := range r.Table.Entries() {
		if s := c.Stats(); s.Calls+s.Rejected > 0 {
			r.addf("cmdstat_"+c.FullName(), "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				s.Calls, s.Time.Microseconds(), micros(s.Time)/float64(max(s.Calls, 1)), s.Rejected, s.Failed)
		}
	}
}

func (r *report) errorStats() {
	counts := r.Table.Errors()
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		r.addf("errorstat_"+strings.ReplaceAll(code, ":", "_"), "count=%d", counts[code])
	}
}

func (r *report) latencyStats() {
	for _, c := range r.Table.Entries() {
		if s := c.Tracked(); s.Calls > 0 && r.config.LatencyTracking {
			var figures []string
			for _, percent := range r.config.LatencyPercentiles {
				figures = append(figures, fmt.Sprintf("p%s=%.3f", strconv.FormatFloat(percent, 'f', -1, 64), micros(s.Percentile(percent))))
			}
			r.add("latency_percentiles_usec_"+c.FullName(), strings.Join(figures, ","))
		}
	}
}

func (r *report) modules() {
	r.addf("module", "name=%s,ver=%d,api=1,filters=0,usedby=[],using=[],options=[]", admin.ModuleName, admin.ModuleVersion)
}

func (r *report) keyspace() {
	for db := range r.Store.Databases {
		if count := r.data.Count(db); count.Keys > 0 {
			r.addf(fmt.Sprint("db", db), "keys=%d,expires=%d,avg_ttl=%d,subexpiry=%d",
				count.Keys, count.Expiring, r.data.AverageTTL(db), count.ExpiringParts)
		}
	}
}

func (r *report) denials() {
	r.add("acl_access_denied_auth", r.Users.Denials(acl.DeniedAuth))
	r.add("acl_access_denied_cmd", r.Users.Denials(acl.DeniedCommand))
	r.add("acl_access_denied_key", r.Users.Denials(acl.DeniedKey))
	r.add("acl_access_denied_channel", r.Users.Denials(acl.DeniedChannel))
}

func (r *report) clients() {
	sums, _ := r.totals()
	tracked, _, _, _ := r.Tracker.Counts()
	r.add("connected_clients", sums[clients.Open])
	r.addZeros("cluster_connections")
	r.add("maxclients", r.config.MaxClients)
	r.add("client_recent_max_input_buffer", slices.Max(r.sampled.inputs[:]))
	r.add("client_recent_max_output_buffer", slices.Max(r.sampled.outputs[:]))
	r.add("blocked_clients", sums[clients.Blocked])
	r.add("tracking_clients", tracked)
	r.add("pubsub_clients", sums[clients.Subscribed])
	r.add("watching_clients", sums[clients.Watching])
	watched, awaited := r.Store.Interest()
	r.add("total_watched_keys", watched)
	r.add("total_blocking_keys", awaited)
	r.add("total_blocking_keys_on_nokey", r.Store.NeededKeys())
}

func (r *report) addDurations(lastField, currentField string, job *persist.Job) {
	last, current := -1, -1
	if job.LastDuration > 0 {
		last = int(job.LastDuration.Seconds())
	}
	if job.Running {
		current = int(time.Since(job.Started).Seconds())
	}
	r.add(lastField, last)
	r.add(currentField, current)
}
