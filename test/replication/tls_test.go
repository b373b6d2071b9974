package replication

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// identity returns a file with a new key and its certificate, which names another host.
func identity(t *testing.T) string {
	t.Helper()
	return configFile(t, string(harness.SelfSigned(t, "elsewhere")))
}

func TestALinkOverTLSNeedsEachEndToTrustTheOther(t *testing.T) {
	t.Parallel()
	port, err := harness.FreePort()
	require.NoError(t, err)
	addr, ours, theirs, stranger := "127.0.0.1:"+port, identity(t), identity(t), identity(t)
	primary := bitloom(t, "--tls-port", port, "--tls-cert-file", theirs, "--tls-key-file", theirs, "--tls-ca-cert-file", ours)
	primary.must("SET a 1")
	replica := bitloom(t, "--enable-protected-configs", "yes", "--tls-replication", "yes", "--tls-ca-cert-file", stranger,
		"--tls-client-cert-file", ours, "--tls-client-key-file", ours)
	replica.point(addr)
	replica.awaitCause("unknown authority")
	require.NoError(t, replica.Do("CONFIG", "SET", "tls-ca-cert-file", theirs).Err())
	primary.must("SET b 1", "WAIT 1 0")
	replica.equals(primary)
}
