package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// Cluster is the settings of cluster mode.
type Cluster struct {
	ClusterEnabled     bool
	ClusterConfigFile  string
	ClusterNodeTimeout int // milliseconds
	// Etcd is the URLs of etcd's members. Without any, the server is a cluster of its own.
	Etcd                                         []string
	ClusterName                                  string
	EtcdUser, EtcdPassword                       string
	etcdAuthorityFile, etcdCertFile, etcdKeyFile string
	tlsCluster                                   bool

	ClusterAnnounceIP, ClusterAnnounceHostname  string
	ClusterAnnouncePort, ClusterAnnounceTLSPort int
	EndpointType                                string

	RequireFullCoverage, ReadsWhenDown, ShardChannelsWhenDown bool

	ReplicaNoFailover     bool
	ReplicaValidityFactor int
}

var clusterSection = section{"Cluster", []row{
	{"cluster-enabled", "no", immutable, func(s *Settings) field { return boolean{&s.ClusterEnabled} },
		"Speaks Redis Cluster's protocol, with one database."},
	{"cluster-etcd", "", immutable, func(s *Settings) field { return endpoints{&s.Etcd} },
		"The members of etcd. Without any, the server is a cluster of its own. Redis has no such setting, nor the next six."},
	{"cluster-name", "default", immutable, func(s *Settings) field {
		return matching{text{&s.ClusterName}, namePattern, "letters, digits, dots and dashes"}
	},
		"Tells apart the clusters that share an etcd."},
	{"cluster-etcd-user", "", immutable, func(s *Settings) field { return text{&s.EtcdUser} },
		"The user as whom the node logs in to etcd."},
	{"cluster-etcd-password", "", immutable | secret, func(s *Settings) field { return text{&s.EtcdPassword} },
		"The password for that."},
	{"cluster-etcd-ca-cert-file", "", immutable, func(s *Settings) field { return text{&s.etcdAuthorityFile} },
		"The authorities that sign etcd's certificates, in place of the system's."},
	{"cluster-etcd-cert-file", "", immutable, func(s *Settings) field { return text{&s.etcdCertFile} },
		"The certificate to show etcd."},
	{"cluster-etcd-key-file", "", immutable, func(s *Settings) field { return text{&s.etcdKeyFile} },
		"Its private key."},
	{"tls-cluster", "no", 0, func(s *Settings) field { return boolean{&s.tlsCluster} },
		"In cluster mode, the same as `tls-replication`: nodes connect to each other with TLS."},
	{"cluster-config-file", "nodes.conf", immutable | protected, func(s *Settings) field { return text{&s.ClusterConfigFile} },
		"With `.json` added, the file in which a node keeps its id and the latest map."},
	{"cluster-node-timeout", "15000", 0, func(s *Settings) field { return integer{&s.ClusterNodeTimeout, 100, maxInt32} },
		"Milliseconds of silence after which a node counts as failed."},
	{"cluster-replica-no-failover", "no", 0, func(s *Settings) field { return boolean{&s.ReplicaNoFailover} },
		"Keeps this replica from taking over, except by CLUSTER FAILOVER."},
	{"cluster-replica-validity-factor", "10", 0, func(s *Settings) field { return integer{&s.ReplicaValidityFactor, 0, maxInt32} },
		"A replica that lacks the writes of more than so many timeouts does not take over by itself. 0 means no limit."},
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
		"Serves reads even then, and on a primary that is out of touch with etcd."},
	{"cluster-allow-pubsubshard-when-down", "yes", 0, func(s *Settings) field { return boolean{&s.ShardChannelsWhenDown} },
		"Likewise for shard channels."},
}}

var (
	hostPattern = regexp.MustCompile(`^[\w.:%-]*$`)
	namePattern = regexp.MustCompile(`^[\w.-]+$`)
)

// A matching field is text of a certain form.
type matching struct {
	text
	pattern *regexp.Regexp
	form    string
}

func (f matching) takes() string { return f.form }

func (f matching) set(value string) error {
	const maxLen = 255
	if len(value) > maxLen || !f.pattern.MatchString(value) {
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

type endpoints struct{ p *[]string }

func (f endpoints) get() string   { return strings.Join(*f.p, ",") }
func (f endpoints) takes() string { return "URLs with commas between them" }

func (f endpoints) set(value string) error {
	*f.p = strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' })
	for i, endpoint := range *f.p {
		u, err := url.Parse(strings.TrimSuffix(endpoint, "/"))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.Port() == "" || u.User != nil || u.RequestURI() != "/" {
			return errors.New("argument must be URLs such as http://host:2379, with commas between them and with no user or path")
		}
		if (*f.p)[i] = u.Scheme + "://" + u.Host; !strings.HasPrefix((*f.p)[0], u.Scheme+":") {
			return errors.New("the URLs must all be http or all be https")
		}
	}
	return nil
}

// EtcdTLSConfig returns the configuration of a connection to etcd, or nil if that is plain.
func (s *Settings) EtcdTLSConfig() (*tls.Config, error) {
	if !strings.HasPrefix(s.Etcd[0], "https:") {
		if s.etcdAuthorityFile+s.etcdCertFile+s.etcdKeyFile != "" {
			return nil, errors.New("certificates for etcd need https URLs in cluster-etcd")
		}
		return nil, nil
	}
	config := new(tls.Config)
	if s.etcdAuthorityFile != "" {
		pem, err := os.ReadFile(s.Path(s.etcdAuthorityFile))
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("cluster-etcd-ca-cert-file: %w", cmp.Or(err, errors.New("it holds no certificate")))
		}
	}
	if s.etcdCertFile+s.etcdKeyFile != "" {
		// Each connection reads the files, so a renewed certificate needs no restart.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(s.Path(s.etcdCertFile), s.Path(s.etcdKeyFile))
			return &pair, err
		}
		if _, err := config.GetClientCertificate(nil); err != nil {
			return nil, fmt.Errorf("cluster-etcd-cert-file and cluster-etcd-key-file: %w", err)
		}
	}
	return config, nil
}

// TLSToPeers reports whether connections to a primary or to other nodes use TLS.
func (s *Settings) TLSToPeers() bool { return s.TLSReplication || s.ClusterEnabled && s.tlsCluster }

// PeerLogin returns the AUTH command for a primary or another node, or nil if there is no password.
func (s *Settings) PeerLogin() []string {
	switch {
	case s.PrimaryPassword == "":
		return nil
	case s.PrimaryUser == "":
		return []string{"AUTH", s.PrimaryPassword}
	}
	return []string{"AUTH", s.PrimaryUser, s.PrimaryPassword}
}
