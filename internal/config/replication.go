package config

import (
	"errors"
	"math"
	"net"
	"strconv"
	"strings"
)

// Replication is the settings of a replica and of a primary. Times are in seconds.
type Replication struct {
	// ReplicaOf is the zero Address on a primary.
	ReplicaOf                    Address
	PrimaryUser, PrimaryPassword string
	TLSReplication               bool
	ServeStaleData               bool
	ReplicaPriority              int
	ReplicaAnnounced             bool
	AnnounceIP                   string
	AnnouncePort                 int

	BacklogSize, BacklogTTL     int
	PingPeriod, ReplTimeout     int
	MinReplicas, MinReplicasLag int
	ReplicasHaveRedisBloom      bool
	ReplicasHaveNewStreams      bool
	ShutdownTimeout             int
}

var replicationSection = section{"Replication", []row{
	{"replicaof", "", immutable | list, func(s *Settings) field { return address{&s.ReplicaOf} },
		"The primary to follow. REPLICAOF changes it."},
	{"masteruser", "", secret, func(s *Settings) field { return text{&s.PrimaryUser} },
		"The user as whom a replica logs in to its primary."},
	{"masterauth", "", secret, func(s *Settings) field { return text{&s.PrimaryPassword} },
		"The password for that."},
	{"tls-replication", "no", 0, func(s *Settings) field { return boolean{&s.TLSReplication} },
		"Connects to the primary with TLS, and announces `tls-port` to it."},
	{"tls-client-cert-file", "", protected, func(s *Settings) field { return text{&s.tls.clientCertFile} },
		"The certificate to show the primary, in place of `tls-cert-file`."},
	{"tls-client-key-file", "", protected, func(s *Settings) field { return text{&s.tls.clientKeyFile} },
		"Its private key."},
	{"replica-serve-stale-data", "yes", 0, func(s *Settings) field { return boolean{&s.ServeStaleData} },
		"Answers reads while the link to the primary is down."},
	{"replica-priority", "100", 0, func(s *Settings) field { return integer{&s.ReplicaPriority, 0, maxInt32} },
		"Sentinel promotes the replica with the lowest, but never one with 0."},
	{"replica-announced", "yes", 0, func(s *Settings) field { return boolean{&s.ReplicaAnnounced} },
		"Lets Sentinel tell clients of this replica."},
	{"replica-announce-ip", "", 0, func(s *Settings) field { return text{&s.AnnounceIP} },
		"The address under which the primary lists this replica, if it is not the connection's."},
	{"replica-announce-port", "0", 0, func(s *Settings) field { return integer{&s.AnnouncePort, 0, math.MaxUint16} },
		"Likewise the port."},
	{"repl-backlog-size", "1mb", 0, func(s *Settings) field { return size{&s.BacklogSize, 1, maxInt} },
		"How much of the stream is kept, so that a replica can resume without a full copy."},
	{"repl-backlog-ttl", "3600", 0, func(s *Settings) field { return integer{&s.BacklogTTL, 0, maxInt32} },
		"Seconds without a replica after which a primary stops keeping it, or 0 for never."},
	{"repl-ping-replica-period", "10", 0, func(s *Settings) field { return integer{&s.PingPeriod, 1, maxInt32} },
		"Seconds between a primary's pings."},
	{"repl-timeout", "60", 0, func(s *Settings) field { return integer{&s.ReplTimeout, 1, maxInt32} },
		"Seconds of silence after which either end closes the link."},
	{"min-replicas-to-write", "0", 0, func(s *Settings) field { return integer{&s.MinReplicas, 0, maxInt32} },
		"Refuses writes while fewer replicas are in touch."},
	{"min-replicas-max-lag", "10", 0, func(s *Settings) field { return integer{&s.MinReplicasLag, 0, maxInt32} },
		"Seconds since its last acknowledgement for which a replica is in touch."},
	{"replicas-have-redisbloom", "no", 0, func(s *Settings) field { return boolean{&s.ReplicasHaveRedisBloom} },
		"Sends filters and sketches to replicas that are not Bitloom. Redis has no such setting."},
	{"replicas-have-new-streams", "no", 0, func(s *Settings) field { return boolean{&s.ReplicasHaveNewStreams} },
		"Sends what Redis 8.2 to 8.8 added to streams to replicas that are not Bitloom. Redis has no such setting."},
	{"shutdown-timeout", "10", 0, func(s *Settings) field { return integer{&s.ShutdownTimeout, 0, maxInt32} },
		"Seconds for which a shutdown waits for replicas to catch up."},
}}

// An Address is a host and a TCP port.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// ParseAddress reads the arguments of REPLICAOF, where NO ONE is the zero Address.
func ParseAddress(host, port string) (Address, error) {
	a := Address{Host: host}
	switch {
	case strings.EqualFold(host, "no") && strings.EqualFold(port, "one"):
		return Address{}, nil
	case integer{&a.Port, 0, math.MaxUint16}.set(port) != nil:
		return a, errors.New("Invalid master port") //nolint:staticcheck // Redis's text
	case !IsHost(host):
		return a, errors.New("Invalid master host") //nolint:staticcheck // likewise
	}
	return a, nil
}

// IsHost reports whether name could be a host's, and so is safe in INFO and in a file.
func IsHost(name string) bool {
	const maxLen = 255
	return name != "" && len(name) <= maxLen &&
		!strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || c > '~' || c == ',' || c == '#' })
}

type address struct{ p *Address }

func (f address) takes() string { return "a host and a port" }

func (f address) get() string {
	if *f.p == (Address{}) {
		return ""
	}
	return f.p.Host + " " + strconv.Itoa(f.p.Port)
}

func (f address) set(value string) (err error) {
	if *f.p = (Address{}); value != "" {
		host, port, _ := strings.Cut(value, " ")
		*f.p, err = ParseAddress(host, port)
	}
	return err
}

// SetReplicaOf changes the setting that CONFIG SET may not.
func (l *Live) SetReplicaOf(primary Address) {
	l.changing.Lock()
	defer l.changing.Unlock()
	next := *l.Get()
	next.ReplicaOf = primary
	l.current.Store(&next)
}
