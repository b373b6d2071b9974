package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type tlsOptions struct {
	certFile, keyFile             string
	clientCertFile, clientKeyFile string
	authorityFile, authorityDir   string
	authClients                   string
	protocols                     string
	minVersion, maxVersion        uint16 // zero leaves it to crypto/tls
}

var clientAuth = map[string]tls.ClientAuthType{
	"no": tls.NoClientCert, "optional": tls.VerifyClientCertIfGiven, "yes": tls.RequireAndVerifyClientCert,
}

// TLSConfig reads the certificates and returns the configuration of a TLS listener.
func (s *Settings) TLSConfig() (*tls.Config, error) {
	if s.tls.certFile == "" || s.tls.keyFile == "" {
		return nil, errors.New("TLS needs tls-cert-file and tls-key-file")
	}
	pair, err := tls.LoadX509KeyPair(s.Path(s.tls.certFile), s.Path(s.tls.keyFile))
	if err != nil {
		return nil, fmt.Errorf("tls-cert-file and tls-key-file: %w", err)
	}
	config := &tls.Config{
		Certificates: []tls.Certificate{pair},
		ClientAuth:   clientAuth[s.tls.authClients],
		MinVersion:   s.tls.minVersion,
		MaxVersion:   s.tls.maxVersion,
	}
	if config.ClientAuth != tls.NoClientCert {
		if config.ClientCAs, err = s.authorities(); err != nil {
			return nil, err
		}
	}
	return config, nil
}

// ReplicaTLSConfig returns the configuration of a connection to the primary. As in Redis,
// the primary's certificate must come from a listed authority, whatever host it names:
// Sentinel points replicas at addresses.
func (s *Settings) ReplicaTLSConfig() (*tls.Config, error) {
	roots, err := s.authorities()
	if err != nil {
		return nil, errors.New("tls-replication needs a readable certificate in tls-ca-cert-file or tls-ca-cert-dir")
	}
	config := &tls.Config{MinVersion: s.tls.minVersion, MaxVersion: s.tls.maxVersion, InsecureSkipVerify: true}
	config.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
	if certFile := cmp.Or(s.tls.clientCertFile, s.tls.certFile); certFile != "" {
		pair, err := tls.LoadX509KeyPair(s.Path(certFile), s.Path(cmp.Or(s.tls.clientKeyFile, s.tls.keyFile)))
		if err != nil {
			return nil, fmt.Errorf("the certificate for tls-replication: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (s *Settings) authorities() (*x509.CertPool, error) {
	var files []string
	if s.tls.authorityFile != "" {
		files = append(files, s.Path(s.tls.authorityFile))
	}
	if s.tls.authorityDir != "" {
		dir := s.Path(s.tls.authorityDir)
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("tls-ca-cert-dir: %w", err)
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // mounted secrets are links
				files = append(files, path)
			}
		}
	}
	pool, found := x509.NewCertPool(), false
	for _, file := range files {
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("reading a certificate authority: %w", err)
		}
		found = pool.AppendCertsFromPEM(pem) || found
	}
	if !found {
		return nil, errors.New("tls-auth-clients needs a certificate in tls-ca-cert-file or tls-ca-cert-dir; set it to 'no' to ask clients for none")
	}
	return pool, nil
}

type protocols struct{ p *tlsOptions }

var tlsVersions = map[string]uint16{
	"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func (f protocols) get() string   { return f.p.protocols }
func (f protocols) takes() string { return "neighbours among TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3" }

func (f protocols) set(value string) error {
	var versions []uint16
	for name := range strings.FieldsSeq(strings.ToLower(value)) {
		versions = append(versions, tlsVersions[name])
	}
	f.p.protocols, f.p.minVersion, f.p.maxVersion = value, 0, 0
	if len(versions) == 0 {
		return nil
	}
	slices.Sort(versions)
	versions = slices.Compact(versions)
	f.p.minVersion, f.p.maxVersion = versions[0], versions[len(versions)-1]
	if f.p.minVersion == 0 || int(f.p.maxVersion-f.p.minVersion) >= len(versions) {
		return errors.New("argument must be " + f.takes())
	}
	return nil
}
