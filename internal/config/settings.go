// Package config holds the one table of settings. The configuration file, the command
// line, CONFIG and docs/settings.md all work from it. Names and values are spelled as
// for redis-server.
package config

import "log/slog"

// Settings is a complete set of values. One that is in use is never changed, and
// neither are its maps and slices, which its successors may share.
type Settings struct {
	// ConfigFile is the absolute path of the file that was read, if there was one.
	ConfigFile string

	Bind           []string
	Port           int
	MetricsPort    int
	UnixSocket     string
	UnixSocketPerm int
	TCPKeepAlive   int // seconds
	Timeout        int // seconds
	MaxClients     int

	TLSPort int
	tls     tlsOptions

	ProtectedMode bool
	// TrustPrivateNetworks makes protected mode serve private addresses as well as loopback.
	TrustPrivateNetworks bool
	trust                privateTrust
	RequirePass          string
	Users                []User
	ACLFile              string
	ACLPubSubDefault     string
	ACLLogMaxLen         int
	// RenamedCommands maps a lower-case name to its new one, or to "" to remove it.
	RenamedCommands  map[string]string
	protectedConfigs string

	NormalOutput, ReplicaOutput, PubSubOutput OutputLimit
	QueryLimit                                int
	ProtoMaxBulkLen                           int
	BusyReplyThreshold                        int // milliseconds

	Dir      string
	LogLevel slog.Level
	LogFile  string
	PidFile  string

	Persistence
	Tiers
	Replication
	Cluster
	Filters

	MaxMemory        int
	MaxMemoryPolicy  string
	MaxMemorySamples int
	LFULogFactor     int
	LFUDecayTime     int // minutes

	Databases              int
	HashMaxListpackEntries int
	HashMaxListpackValue   int
	SetMaxIntsetEntries    int
	SetMaxListpackEntries  int
	SetMaxListpackValue    int
	ZsetMaxListpackEntries int
	ZsetMaxListpackValue   int
	HLLSparseMaxBytes      int
	StreamNodeMaxBytes     int
	StreamNodeMaxEntries   int
	StreamIdmpDuration     int
	StreamIdmpMaxSize      int

	// NotifyKeyspaceEvents has the letters as CONFIG GET prints them, so "A" stands for its classes.
	NotifyKeyspaceEvents    string
	TrackingTableMaxKeys    int
	SlowlogSlowerThan       int // microseconds
	SlowlogMaxLen           int
	LatencyMonitorThreshold int // milliseconds
	LatencyTracking         bool
	LatencyPercentiles      []float64

	kept     map[string]string // the settings that have no member, where they differ from the default
	presets  []directive       // from the image's variables, which come before the file
	startDir string            // what the first relative path started from
	level    *slog.LevelVar    // shared with all successors
}

// An OutputLimit closes a client whose unread replies reach Hard bytes, or stay over
// Soft bytes for SoftSeconds. Zero is no limit.
type OutputLimit struct{ Hard, Soft, SoftSeconds int }

// Default returns the settings of a server that was given none.
func Default() *Settings {
	s := &Settings{level: new(slog.LevelVar)}
	for _, row := range rows {
		if err := row.field(s).set(row.initial); err != nil {
			panic(row.name + ": " + err.Error())
		}
	}
	s.startDir, s.appendOnly, s.trust = s.Dir, "", privateTrust{}
	return s
}

// Leveler returns the log level, which goes on to follow the changes that Live makes.
func (s *Settings) Leveler() slog.Leveler { return s.level }

// Path returns where a file name in a setting leads. A relative one starts from Dir.
func (s *Settings) Path(name string) string { return within(s.Dir, name) }

// LogPath returns where the log goes, or "" for standard output.
func (s *Settings) LogPath() string {
	if s.LogFile == "" {
		return ""
	}
	return s.Path(s.LogFile)
}
