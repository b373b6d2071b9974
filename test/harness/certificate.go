package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// SelfSigned returns, in PEM, a new certificate for a host name or an IP address, and its key.
func SelfSigned(tb testing.TB, host string) []byte {
	tb.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), nil)
	require.NoError(tb, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	require.NoError(tb, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(tb, err)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
}
