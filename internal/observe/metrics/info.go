package metrics

import (
	"net"
	"strconv"
	"strings"
)

// fromInfo has the fields of INFO that are metrics as they stand. One that INFO leaves out is absent.
var fromInfo = map[string]metric{
	"uptime_in_seconds": gauge("uptime_seconds", "Time since the server started."),

	"connected_clients":          gauge("connected_clients", "Open connections."),
	"blocked_clients":            gauge("blocked_clients", "Clients that wait in a blocking command or a pause."),
	"maxclients":                 gauge("max_clients", "The setting maxclients."),
	"total_connections_received": counter("connections", "Connections accepted."),
	"rejected_connections":       counter("connections_rejected", "Connections refused by maxclients or protected mode."),
	"total_commands_processed":   counter("commands", "Commands run."),
	"total_error_replies":        counter("error_replies", "Errors sent to clients."),
	"total_net_input_bytes":      counter("network_received_bytes", "Bytes read from clients."),
	"total_net_output_bytes":     counter("network_sent_bytes", "Bytes written to clients."),

	"used_memory":         gauge("memory_used_bytes", "Memory that data and clients' buffers hold."),
	"used_memory_dataset": gauge("memory_data_bytes", "Memory that data holds, which maxmemory limits."),
	"used_memory_rss":     gauge("memory_resident_bytes", "Memory that the process has taken."),
	"maxmemory":           gauge("memory_max_bytes", "The setting maxmemory, or 0."),
	"total_system_memory": gauge("memory_machine_bytes", "The memory of the machine or container."),

	"expired_keys":    counter("expired_keys", "Keys deleted because their time had passed."),
	"evicted_keys":    counter("evicted_keys", "Keys deleted to make room."),
	"keyspace_hits":   counter("keyspace_hits", "Reads of a key that existed."),
	"keyspace_misses": counter("keyspace_misses", "Reads of a key that did not exist."),

	"loading":                     gauge("loading", "1 while data is being loaded."),
	"rdb_changes_since_last_save": gauge("snapshot_unsaved_changes", "Changes since the last snapshot."),
	"rdb_bgsave_in_progress":      gauge("snapshot_in_progress", "1 while a snapshot is being written."),
	"rdb_last_save_time":          gauge("snapshot_last_success_timestamp_seconds", "When a snapshot last succeeded, or else when the server started."),
	"rdb_last_bgsave_status":      gauge("snapshot_ok", "0 if the last snapshot failed."),
	"rdb_compact_bitmaps":         gauge("snapshot_compact", "1 if the last file holds bitmaps in a form that Redis cannot load."),
	"aof_enabled":                 gauge("log_enabled", "1 if the append-only log is on."),
	"aof_last_write_status":       gauge("log_write_ok", "0 while the log cannot be written."),
	"aof_current_size":            gauge("log_size_bytes", "The size of the log's files."),
	"aof_rewrite_in_progress":     gauge("log_rewrite_in_progress", "1 while the log is being rewritten."),
	"aof_last_bgrewrite_status":   gauge("log_rewrite_ok", "0 if the last rewrite of the log failed."),

	"bitmaps_hot":         gauge("bitmaps_hot", "Long strings that were written in the last ten seconds."),
	"bitmaps_warm":        gauge("bitmaps_warm", "Other long strings that are wholly in memory."),
	"bitmaps_cold":        gauge("bitmaps_cold", "Long strings that are on disk."),
	"bitmaps_hot_memory":  gauge("bitmaps_hot_memory_bytes", "Memory that the hot ones hold."),
	"bitmaps_warm_memory": gauge("bitmaps_warm_memory_bytes", "Memory that the warm ones hold."),
	"bitmaps_cold_memory": gauge("bitmaps_cold_memory_bytes", "Memory that the cold ones still hold."),
	"bitmaps_cold_disk":   gauge("bitmaps_cold_disk_bytes", "How much of the cold ones is on disk."),
	"cold_status":         gauge("cold_ok", "0 while a bitmap cannot go cold or come back, or a cold file is missing."),

	"role":                       gauge("primary", "1 on a primary and 0 on a replica."),
	"connected_slaves":           gauge("connected_replicas", "Replicas that follow this server."),
	"master_repl_offset":         gauge("replication_offset_bytes", "How far this server has come in the stream of writes."),
	"sync_full":                  counter("full_syncs", "Full copies sent to replicas."),
	"master_link_status":         gauge("primary_link_up", "On a replica, 1 while it follows its primary."),
	"master_link_halted":         gauge("primary_link_halted", "On a replica, 1 once its primary has sent what it cannot apply."),
	"master_sync_in_progress":    gauge("primary_sync_in_progress", "On a replica, 1 while a full copy arrives."),
	"master_last_io_seconds_ago": gauge("primary_silence_seconds", "On a replica, the time since its primary was last heard, or -1."),
}

var (
	versionInfo  = gauge("build_info", "Always 1.", "version")
	keys         = gauge("keys", "Keys in a database.", "db")
	expiringKeys = gauge("keys_expiring", "Keys that have an expiry.", "db")
	lagBytes     = gauge("replica_lag_bytes", "Writes that a replica has not yet acknowledged.", "replica")
	lagSeconds   = gauge("replica_lag_seconds", "Time since a replica last acknowledged.", "replica")
)

func collectInfo(out sink, text string) {
	info, replicas := fields(text, "\r\n", ":"), map[string]bool{}
	out.add(versionInfo, 1, info["bitloom_version"])
	for name, value := range info {
		if m, ok := fromInfo[name]; ok {
			out.add(m, number(value))
			continue
		}
		switch parts := fields(value, ",", "="); strings.TrimRight(name, "0123456789") {
		case "db":
			out.add(keys, number(parts["keys"]), name[len("db"):])
			out.add(expiringKeys, number(parts["expires"]), name[len("db"):])
		case "slave":
			// A replica announces its own address, so that may be repeated, or not be text.
			replica := strings.ToValidUTF8(net.JoinHostPort(parts["ip"], parts["port"]), "?")
			if !replicas[replica] {
				replicas[replica] = true
				out.add(lagBytes, max(number(info["master_repl_offset"])-number(parts["offset"]), 0), replica)
				out.add(lagSeconds, number(parts["lag"]), replica)
			}
		}
	}
}

func fields(text, separator, equals string) map[string]string {
	found := map[string]string{}
	for field := range strings.SplitSeq(text, separator) {
		name, value, _ := strings.Cut(field, equals)
		found[name] = value
	}
	return found
}

// number reads a value of INFO. Of its words, the good ones are 1 and the others 0.
func number(value string) float64 {
	if value == "ok" || value == "up" || value == "master" {
		return 1
	}
	n, _ := strconv.ParseFloat(value, 64)
	return n
}
