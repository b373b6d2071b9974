package connections

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// selfSigned writes a new certificate and its key to one file.
func selfSigned(t *testing.T, path string) *tls.Certificate {
	t.Helper()
	both := harness.SelfSigned(t, "localhost")
	require.NoError(t, os.WriteFile(path, both, 0o600))
	pair, err := tls.X509KeyPair(both, both)
	require.NoError(t, err)
	return &pair
}

type secureServer struct {
	t                 *testing.T
	admin             *client
	address, file     string
	identity, trusted *tls.Certificate
}

func startSecure(t *testing.T) *secureServer {
	t.Helper()
	port, err := harness.FreePort()
	require.NoError(t, err)
	dir := t.TempDir()
	s := &secureServer{t: t, address: "127.0.0.1:" + port, file: filepath.Join(dir, "server")}
	s.identity, s.trusted = selfSigned(t, s.file), selfSigned(t, filepath.Join(dir, "trusted"))
	s.admin = start(t, "--tls-port", port, "--tls-cert-file", s.file, "--tls-key-file", s.file,
		"--tls-ca-cert-file", filepath.Join(dir, "trusted"))()
	return s
}

func (s *secureServer) connect(shown *tls.Certificate) *client {
	roots := x509.NewCertPool()
	roots.AddCert(s.identity.Leaf)
	return over(s.t, tls.Client(dial(s.t, "tcp", s.address).Conn, &tls.Config{
		RootCAs: roots, ServerName: "localhost",
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return shown, nil },
	}))
}

func (c *client) isServed() bool {
	_, _ = c.Write([]byte("PING\r\n")) // a failure shows in the read
	reply, _ := harness.ReadReply(c.in)
	return reply.Text == "PONG"
}

func TestTLSAsksForClientCertificatesAsItIsTold(t *testing.T) {
	s := startSecure(t)
	none, stranger := new(tls.Certificate), selfSigned(t, filepath.Join(t.TempDir(), "stranger"))
	for mode, want := range map[string][]bool{"yes": {true, false, false}, "optional": {true, true, false}, "no": {true, true, true}} {
		s.admin.expect("CONFIG SET tls-auth-clients "+mode, "OK")
		assert.Equal(t, want, []bool{s.connect(s.trusted).isServed(), s.connect(none).isServed(), s.connect(stranger).isServed()}, mode)
	}
	assert.False(t, dial(t, "tcp", s.address).isServed(), "without TLS")
}

func TestTLSCarriesLongRepliesAndMessagesPastAStalledHandshake(t *testing.T) {
	s := startSecure(t)
	dial(t, "tcp", s.address)
	c := s.connect(s.trusted)
	assert.Positive(t, number(t, c.describe(c.id())["fd"]))
	c.set("k", mebibyte)
	c.expect("GET k; GET k; SUBSCRIBE c", mebibyte, mebibyte, "[subscribe c 1]")
	s.admin.expect("PUBLISH c hi", "1")
	c.hears("[message c hi]")
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	s := startSecure(t)
	old := s.connect(s.trusted)
	require.True(t, old.isServed())
	s.identity = selfSigned(t, s.file)
	require.False(t, s.connect(s.trusted).isServed())
	s.admin.expect("CONFIG SET tls-cert-file "+s.file, "OK")
	assert.True(t, s.connect(s.trusted).isServed())
	assert.True(t, old.isServed())
}
