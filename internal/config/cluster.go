package config

import (
	"errors"
	"math"
	"regexp"
)

// Cluster is the settings of cluster mode.
type Cluster struct {
	ClusterEnabled     bool
	ClusterConfigFile  string
	ClusterNodeTimeout int // milliseconds
	// Etcd is the URLs of etcd's members. Without any, the server is a cluster of its own.
	Etcd []string

	ClusterAnnounceIP, ClusterAnnounceHostname  string
	ClusterAnnouncePort, ClusterAnnounceTLSPort int
	EndpointType                                string

	RequireFullCoverage, ReadsWhenDown, ShardChannelsWhenDown bool
}

var clusterSection = section{"Cluster", []row{
	{"cluster-enabled", "no", immutable, func(s *Settings) field { return boolean{&s.ClusterEnabled} },
		"Speaks Redis Cluster's protocol, with one database."},
	{"cluster-config-file", "nodes.conf", immutable | protected, func(s *Settings) field { return text{&s.ClusterConfigFile} },
		"With `.json` added, the file in which a node keeps its id and the latest map."},
	{"cluster-node-timeout", "15000", 0, func(s *Settings) field { return integer{&s.ClusterNodeTimeout, 100, maxInt32} },
		"Milliseconds of silence after which a node counts as failed."},
	{"cluster-announce-ip", "", 0, func(s *Settings) field { return matching{text{&s.ClusterAnnounceIP}, hostPattern, "a host"} },
		"The address at which clients and other nodes reach this one, if it is not that of its connections."},
	{"cluster-announce-hostname", "", 0, func(s *Settings) field { return matching{text{&s.ClusterAnnounceHostname}, hostPattern, "a host"} },
		"A name for clients to use as well."},
	{"cluster-announce-port", "0", 0, func(s *Settings) field { return integer{&s.ClusterAnnouncePort, 0, math.MaxUint16} },
		"The port to announce in place of `port`."},
	{"cluster-announce-tls-port", "0", 0, func(s *Settings) field { return integer{&s.ClusterAnnounceTLSPort, 0, math.MaxUint16} },
		"The port to announce in place of `tls-port`."},
	{"cluster-preferred-endpoint-type", "ip", 0, func(s *Settings) field { return oneOf(&s.EndpointType, "ip hostname unknown-endpoint") },
		"How MOVED and CLUSTER SLOTS name a node."},
	{"cluster-require-full-coverage", "yes", 0, func(s *Settings) field { return boolean{&s.RequireFullCoverage} },
		"Serves no key while any slot has no owner."},
	{"cluster-allow-reads-when-down", "no", 0, func(s *Settings) field { return boolean{&s.ReadsWhenDown} },
		"Serves reads even then."},
	{"cluster-allow-pubsubshard-when-down", "yes", 0, func(s *Settings) field { return boolean{&s.ShardChannelsWhenDown} },
		"Serves shard channels even then."},
}}

var hostPattern = regexp.MustCompile(`^[\w.:%-]*$`)

// A matching field is text of a certain form.
type matching struct {
	text
	pattern *regexp.Regexp
	form    string
}

func (f matching) takes() string { return f.form }

func (f matching) set(value string) error {
	if !f.pattern.MatchString(value) {
		return errors.New("argument must be " + f.form)
	}
	return f.text.set(value)
}

// Mode is what HELLO and INFO call the server.
func (c *Cluster) Mode() string {
	if c.ClusterEnabled {
		return "cluster"
	}
	return "standalone"
}
