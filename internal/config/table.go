package config

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// A row is one setting.
type row struct {
	name    string
	initial string
	traits  traits
	field   func(*Settings) field
	about   string
}

type traits uint8

const (
	immutable traits = 1 << iota // only at start-up
	protected                    // by clients only under enable-protected-configs
	secret                       // never shown in errors and logs
	list                         // takes several words
	ignored                      // has no effect
)

func (r *row) is(t traits) bool { return r.traits&t != 0 }

// set holds files and clients to the same rules, so that Rewrite can write whatever is in force.
func (r *row) set(s *Settings, value string) error {
	if r.is(list) && slices.ContainsFunc(strings.Fields(value), func(word string) bool { return word[0] == '#' }) {
		return errors.New("a comment needs its own line")
	}
	return r.field(s).set(value)
}

// A section is a group of settings in the docs.
type section struct {
	title string
	rows  []row
}

const (
	maxInt32 = math.MaxInt32
	maxInt   = math.MaxInt
)

var sections = []section{
	{"Network", []row{
		{"bind", "* -::*", immutable | list, func(s *Settings) field { return words{&s.Bind} },
			"Addresses to listen on. One that starts with `-` may be unavailable."},
		{"port", "6379", immutable, func(s *Settings) field { return integer{&s.Port, 0, math.MaxUint16} },
			"The TCP port, or 0 for none."},
		{"metrics-port", "0", immutable, func(s *Settings) field { return integer{&s.MetricsPort, 0, math.MaxUint16} },
			"The HTTP port for Prometheus and health checks, or 0 for none. Redis has no such setting."},
		{"unixsocket", "", immutable, func(s *Settings) field { return text{&s.UnixSocket} },
			"The path of a Unix socket to listen on."},
		{"unixsocketperm", "0", immutable, func(s *Settings) field { return permissions{&s.UnixSocketPerm} },
			"The socket's mode, or 0 to leave it to the umask."},
		{"tcp-keepalive", "300", 0, func(s *Settings) field { return integer{&s.TCPKeepAlive, 0, maxInt32} },
			"Seconds of silence before a connection is probed, or 0 for never."},
	}},
	{"TLS", []row{
		{"tls-port", "0", immutable, func(s *Settings) field { return integer{&s.TLSPort, 0, math.MaxUint16} },
			"The TLS port, or 0 for none."},
		{"tls-cert-file", "", protected, func(s *Settings) field { return text{&s.tls.certFile} },
			"The server's certificate chain, in PEM."},
		{"tls-key-file", "", protected, func(s *Settings) field { return text{&s.tls.keyFile} },
			"Its private key, in PEM and not encrypted."},
		{"tls-ca-cert-file", "", protected, func(s *Settings) field { return text{&s.tls.authorityFile} },
			"The authorities that sign clients' certificates."},
		{"tls-ca-cert-dir", "", protected, func(s *Settings) field { return text{&s.tls.authorityDir} },
			"A directory of such files."},
		{"tls-auth-clients", "yes", 0, func(s *Settings) field { return oneOf(&s.tls.authClients, "no yes optional") },
			"Whether a client must show a certificate."},
		{"tls-protocols", "", 0, func(s *Settings) field { return protocols{&s.tls} },
			"The versions to offer. The default is TLSv1.2 and TLSv1.3."},
	}},
	{"Access", []row{
		{"requirepass", "", secret, func(s *Settings) field { return text{&s.RequirePass} },
			"The default user's password."},
		{"aclfile", "", immutable, func(s *Settings) field { return text{&s.ACLFile} },
			"The file of users, for start-up, ACL LOAD and ACL SAVE."},
		{"acl-pubsub-default", "resetchannels", 0, func(s *Settings) field { return oneOf(&s.ACLPubSubDefault, "allchannels resetchannels") },
			"The channels of a new user or selector."},
		{"acllog-max-len", "128", 0, func(s *Settings) field { return integer{&s.ACLLogMaxLen, 0, maxInt} },
			"How many entries ACL LOG keeps."},
		{"protected-mode", "yes", 0, func(s *Settings) field { return protectedMode{boolean{&s.ProtectedMode}, s} },
			"Serves only local clients while the default user has no password."},
		{"trust-private-networks", "no", 0, func(s *Settings) field { return trustPrivateNetworks{boolean{&s.TrustPrivateNetworks}, s} },
			"Makes protected mode serve private addresses too. Redis has no such setting."},
		{"enable-protected-configs", "no", immutable, func(s *Settings) field { return oneOf(&s.protectedConfigs, "no yes local") },
			"Which clients may change the protected settings."},
	}},
	{"Clients", []row{
		{"maxclients", "10000", 0, func(s *Settings) field { return integer{&s.MaxClients, 1, math.MaxUint32} },
			"The most connections at once."},
		{"timeout", "0", 0, func(s *Settings) field { return integer{&s.Timeout, 0, maxInt32} },
			"Seconds after which an idle client is closed, or 0 for never."},
		{"client-output-buffer-limit", "normal 0 0 0 slave 256mb 64mb 60 pubsub 32mb 8mb 60", list,
			func(s *Settings) field { return outputLimits{s} },
			"Closes a client whose unread replies reach the hard limit, or stay over the soft one."},
		{"client-query-buffer-limit", "1gb", 0, func(s *Settings) field { return size{&s.QueryLimit, 1 << 20, maxInt} },
			"The most that a client's unfinished request or open transaction may hold."},
		{"proto-max-bulk-len", "512mb", 0, func(s *Settings) field { return size{&s.ProtoMaxBulkLen, 1 << 20, 512 << 20} },
			"The longest argument of a request."},
		{"busy-reply-threshold", "5000", 0, func(s *Settings) field { return integer{&s.BusyReplyThreshold, 0, maxInt} },
			"Milliseconds that a script runs before other clients are told BUSY, or 0 for never."},
	}},
	{"Process", []row{
		{"dir", ".", protected, func(s *Settings) field { return directory{&s.Dir} },
			"The working directory. Relative file names start from it."},
		{"loglevel", "notice", 0, func(s *Settings) field { return logLevel{&s.LogLevel} },
			"The least important lines to log."},
		{"logfile", "", immutable, func(s *Settings) field { return text{&s.LogFile} },
			"The file to append the log to. The default is standard output."},
		{"pidfile", "", immutable, func(s *Settings) field { return text{&s.PidFile} },
			"A file that holds the process id while the server runs."},
	}},
	persistenceSection,
	tiersSection,
	replicationSection,
	clusterSection,
	{"Memory", []row{
		{"maxmemory", "0", 0, func(s *Settings) field { return size{&s.MaxMemory, 0, maxInt} },
			"The most memory for data, or 0 for what the machine or container allows."},
		{"maxmemory-policy", "noeviction", 0, func(s *Settings) field { return oneOf(&s.MaxMemoryPolicy, policies) },
			"Which keys are evicted at that limit."},
		{"maxmemory-samples", "5", 0, func(s *Settings) field { return integer{&s.MaxMemorySamples, 1, 64} },
			"How many keys are compared to choose one to evict."},
		{"lfu-log-factor", "10", 0, func(s *Settings) field { return integer{&s.LFULogFactor, 0, maxInt32} },
			"How slowly a key's frequency counter grows."},
		{"lfu-decay-time", "1", 0, func(s *Settings) field { return integer{&s.LFUDecayTime, 0, maxInt32} },
			"Idle minutes that take one off that counter, or 0 for never."},
	}},
	{"Data", []row{
		{"databases", "16", immutable, func(s *Settings) field { return integer{&s.Databases, 1, 1024} },
			"The number of databases."},
		{"hash-max-listpack-entries", "512", 0, func(s *Settings) field { return integer{&s.HashMaxListpackEntries, 0, maxInt} },
			"The most fields in a packed hash."},
		{"hash-max-listpack-value", "64", 0, func(s *Settings) field { return size{&s.HashMaxListpackValue, 0, maxInt} },
			"The longest field or value in a packed hash."},
		{"set-max-intset-entries", "512", 0, func(s *Settings) field { return integer{&s.SetMaxIntsetEntries, 0, maxInt} },
			"The most members in a packed set of integers."},
		{"set-max-listpack-entries", "128", 0, func(s *Settings) field { return integer{&s.SetMaxListpackEntries, 0, maxInt} },
			"The most members in any other packed set."},
		{"set-max-listpack-value", "64", 0, func(s *Settings) field { return integer{&s.SetMaxListpackValue, 0, maxInt} },
			"The longest member of such a set."},
		{"zset-max-listpack-entries", "128", 0, func(s *Settings) field { return integer{&s.ZsetMaxListpackEntries, 0, maxInt} },
			"The most members in a packed sorted set."},
		{"zset-max-listpack-value", "64", 0, func(s *Settings) field { return size{&s.ZsetMaxListpackValue, 0, maxInt} },
			"The longest member of a packed sorted set."},
		{"hll-sparse-max-bytes", "3000", 0, func(s *Settings) field { return size{&s.HLLSparseMaxBytes, 0, maxInt} },
			"The size at which a sparse HyperLogLog turns dense."},
		{"stream-node-max-bytes", "4096", 0, func(s *Settings) field { return size{&s.StreamNodeMaxBytes, 0, maxInt} },
			"The size at which a stream starts a new node, which is the unit of approximate trimming. 0 is no limit."},
		{"stream-node-max-entries", "100", 0, func(s *Settings) field { return integer{&s.StreamNodeMaxEntries, 0, maxInt} },
			"The most entries in such a node. 0 is no limit."},
		{"stream-idmp-duration", "100", 0, func(s *Settings) field { return integer{&s.StreamIdmpDuration, 1, 86400} },
			"Seconds for which a new stream remembers the idempotent IDs of XADD."},
		{"stream-idmp-maxsize", "100", 0, func(s *Settings) field { return integer{&s.StreamIdmpMaxSize, 1, 10000} },
			"The most idempotent IDs that a new stream remembers for each producer."},
	}},
	filterSection,
	{"Watching", []row{
		{"notify-keyspace-events", "", 0, func(s *Settings) field { return eventClasses{&s.NotifyKeyspaceEvents} },
			"Which changes to keys are published."},
		{"tracking-table-max-keys", "1000000", 0, func(s *Settings) field { return integer{&s.TrackingTableMaxKeys, 0, maxInt} },
			"The most keys remembered for CLIENT TRACKING, or 0 for no limit."},
		{"slowlog-log-slower-than", "10000", 0, func(s *Settings) field { return integer{&s.SlowlogSlowerThan, -1, maxInt} },
			"Microseconds from which a command enters SLOWLOG, or -1 for never."},
		{"slowlog-max-len", "128", 0, func(s *Settings) field { return integer{&s.SlowlogMaxLen, 0, maxInt} },
			"How many entries SLOWLOG keeps."},
		{"latency-monitor-threshold", "0", 0, func(s *Settings) field { return integer{&s.LatencyMonitorThreshold, 0, maxInt} },
			"Milliseconds from which LATENCY records an event, or 0 for never."},
		{"latency-tracking", "yes", 0, func(s *Settings) field { return boolean{&s.LatencyTracking} },
			"Whether calls count in INFO latencystats and LATENCY HISTOGRAM. Prometheus gets them all."},
		{"latency-tracking-info-percentiles", "50 99 99.9", list, func(s *Settings) field { return percentiles{&s.LatencyPercentiles} },
			"The percentiles that INFO latencystats shows."},
	}},
}

const policies = "volatile-lru volatile-lfu volatile-random volatile-ttl volatile-lrm " +
	"allkeys-lru allkeys-lfu allkeys-random allkeys-lrm noeviction"
