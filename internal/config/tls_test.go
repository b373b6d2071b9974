package config

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTLSConfigFollowsTheSettings(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, new(x509.Certificate), new(x509.Certificate), public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	dir := t.TempDir()
	writeFile(t, dir+"/cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	writeFile(t, dir+"/key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	with := func(options ...string) (*tls.Config, error) {
		return mustLoad(t, append([]string{"--dir", dir, "--tls-cert-file cert", "--tls-key-file key"}, options...)...).TLSConfig()
	}

	for option, want := range map[string]tls.ClientAuthType{
		"--tls-auth-clients no":       tls.NoClientCert,
		"--tls-auth-clients optional": tls.VerifyClientCertIfGiven,
		"--tls-auth-clients yes":      tls.RequireAndVerifyClientCert,
	} {
		config, err := with(option, "--tls-ca-cert-dir .", "--tls-protocols TLSv1.3")
		require.NoError(t, err)
		assert.Equal(t, want, config.ClientAuth)
		assert.Equal(t, want != tls.NoClientCert, config.ClientCAs != nil)
		assert.EqualValues(t, tls.VersionTLS13, config.MinVersion)
	}

	// Without authorities of its own, crypto/tls would trust the system's.
	_, err = with()
	require.ErrorContains(t, err, "tls-auth-clients needs a certificate")
	_, err = with("--tls-ca-cert-file key")
	require.ErrorContains(t, err, "tls-auth-clients needs a certificate")
	_, err = with("--tls-key-file missing")
	require.ErrorContains(t, err, "missing")
}
