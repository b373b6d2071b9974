package config

import (
	"maps"
	"math"
	"strings"
)

// ignoredRows are the settings of Redis and Valkey that tune machinery which Bitloom
// does not have. Their values are checked, kept and reported, and have no effect.
func ignoredRows() []row {
	rows := []row{
		ignoredRow("tls-client-key-file-pass", "", secret, anyText),
		ignoredRow("hash-seed", "", secret, anyText),
		ignoredRow("tls-dh-params-file", "", protected, anyText),
		ignoredRow("oom-score-adj-values", "0 200 800", list, anyText),
		ignoredRow("rdma-bind", "", list, anyText),
		ignoredRow("proc-title-template", "{title} {listen-addr} {server-mode}", 0, anyText),
	}
	add := func(defaults string, kind func() field) {
		for pair := range strings.FieldsSeq(defaults) {
			name, initial, _ := strings.Cut(pair, "=")
			rows = append(rows, ignoredRow(name, initial, 0, kind))
		}
	}
	add(ignoredSwitches, anySwitch)
	add(ignoredNumbers, anyNumber)
	add(ignoredTexts, anyText)
	return rows
}

const (
	ignoredSwitches = `
		activedefrag=no activerehashing=yes always-show-logo=no aof-disable-auto-gc=no
		aof-rewrite-incremental-fsync=yes aof-timestamp-enabled=no aof-use-rdb-preamble=yes
		cluster-allow-replica-migration=yes
		crash-log-enabled=yes
		crash-memcheck-enabled=yes disable-thp=yes dual-channel-replication-enabled=no dynamic-hz=yes
		extended-redis-compatibility=no hide-user-data-from-log=no io-threads-do-reads=no jemalloc-bg-thread=yes
		key-memory-histograms=no lazyexpire-nested-arbitrary-keys=yes
		lazyfree-lazy-eviction=no lazyfree-lazy-expire=no
		lazyfree-lazy-server-del=no lazyfree-lazy-user-del=no lazyfree-lazy-user-flush=no
		lua-enable-deprecated-api=no mptcp=no no-appendfsync-on-rewrite=no rdb-del-sync-files=no
		rdb-save-incremental-fsync=yes rdbchecksum=yes repl-disable-tcp-nodelay=no
		repl-diskless-sync=yes repl-mptcp=no repl-rdb-channel=yes
		replica-ignore-disk-write-errors=no replica-ignore-maxmemory=yes replica-lazy-flush=no
		set-proc-title=yes
		tls-prefer-server-ciphers=no tls-session-caching=yes use-exit-on-panic=no
		vset-force-single-threaded-execution=no`
	ignoredNumbers = `
		active-defrag-cycle-max=25 active-defrag-cycle-min=1 active-defrag-cycle-us=500
		active-defrag-ignore-bytes=104857600 active-defrag-max-scan-fields=1000 active-defrag-threshold-lower=10
		active-defrag-threshold-upper=100 active-expire-effort=1 aof-load-corrupt-tail-max-size=0
		array-slice-size=4096 array-sparse-kmax=10 array-sparse-kmin=5 backup-sealed-ttl=0
		cluster-announce-bus-port=0
		cluster-announce-client-port=0 cluster-announce-client-tls-port=0
		cluster-blacklist-ttl=60 cluster-compatibility-sample-ratio=0
		cluster-databases=1 cluster-link-sendbuf-limit=0 cluster-manual-failover-timeout=5000
		cluster-migration-barrier=1 cluster-ping-interval=0 cluster-port=0
		cluster-slot-migration-handoff-max-lag-bytes=1048576
		cluster-slot-migration-log-max-len=1000 cluster-slot-migration-write-pause-timeout=10000
		cluster-slot-migration-max-archived-tasks=32 cluster-slot-migration-sync-buffer-drain-timeout=60000
		commandlog-large-reply-max-len=128 commandlog-large-request-max-len=128 commandlog-reply-larger-than=1048576
		hash-max-template-entries=0 hash-min-template-entries=0 hash-rdb-load-max-template-entries=0
		hash-rdb-load-min-template-entries=0 hash-rdb-load-template-disassembly-threshold=0
		commandlog-request-larger-than=1048576 hz=10 io-threads=1 key-load-delay=0 list-compress-depth=0
		list-max-listpack-size=-2 loading-process-events-interval-bytes=2097152 lookahead=16
		max-new-connections-per-cycle=10 max-new-tls-connections-per-cycle=1 maxmemory-eviction-tenacity=10
		prefetch-batch-max-size=16 rdb-key-save-delay=0 rdma-completion-vector=-1
		rdma-rx-size=1048576 repl-diskless-sync-delay=5
		repl-diskless-sync-max-replicas=0
		replica-full-sync-buffer-limit=0
		slot-migration-max-failover-repl-bytes=0 slowlog-entry-max-argc=32 slowlog-entry-max-string-len=128
		socket-mark-id=0 tcp-backlog=511 tls-auto-reload-interval=0 tls-session-cache-size=20480
		tls-session-cache-timeout=300 watchdog-period=0`
	ignoredTexts = `
		aof-rewrite-cpulist= availability-zone= backupdirname=backupdir bgsave-cpulist= bind-source-addr=
		bio-cpulist= cluster-announce-client-ipv4= cluster-announce-client-ipv6=
		cluster-announce-human-nodename= cluster-config-save-behavior=sync
		cluster-slot-stats-enabled=no enable-debug-command=no
		enable-module-command=no ignore-warnings= locale-collate= log-format=legacy log-timestamp-format=legacy
		oom-score-adj=no propagation-error-behavior=ignore rdb-version-check=strict
		repl-diskless-load=disabled sanitize-dump-payload=no server-cpulist=
		syslog-facility=local0 syslog-ident=redis`
)

func ignoredRow(name, initial string, t traits, kind func() field) row {
	return row{name, initial, t | ignored, func(s *Settings) field { return kept{kind(), s, name, initial} }, ""}
}

func anyText() field   { return text{new(string)} }
func anySwitch() field { return boolean{new(bool)} }
func anyNumber() field { return number{integer{new(int), math.MinInt, math.MaxInt}} }

// A number is an integer or a size.
type number struct{ integer }

func (f number) set(value string) error {
	if size(f.integer).set(value) == nil {
		return nil
	}
	return f.integer.set(value)
}

// A kept field has no member in Settings. The field inside only checks and spells its values.
type kept struct {
	field
	s             *Settings
	name, initial string
}

func (f kept) get() string {
	if value, changed := f.s.kept[f.name]; changed {
		return value
	}
	return f.initial
}

func (f kept) set(value string) error {
	err := f.field.set(value)
	if value = f.field.get(); value != f.get() {
		f.s.kept = with(f.s.kept, f.name, value)
	}
	return err
}

// with returns a copy of m with one more entry.
func with(m map[string]string, key, value string) map[string]string {
	next := map[string]string{}
	maps.Copy(next, m)
	next[key] = value
	return next
}
