package config

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadInImage(t *testing.T, args ...string) *Settings {
	t.Helper()
	s, _, err := Load(args, func(name string) string { return map[string]string{trustVariable: "yes"}[name] }, nil)
	require.NoError(t, err)
	return s
}

func TestAskingForProtectedModeCancelsTheVariableButNotTheSetting(t *testing.T) {
	for options, trusted := range map[string]bool{
		"--port 1":             true,
		"--protected-mode yes": false,
		"--protected-mode yes --trust-private-networks yes": true,
		"--trust-private-networks yes --protected-mode yes": true,
		"--trust-private-networks no":                       false,
	} {
		assert.Equal(t, trusted, loadInImage(t, strings.Fields(options)...).TrustPrivateNetworks, options)
	}
	assert.False(t, loadInImage(t, confFile(t, "Protected-Mode YES")).TrustPrivateNetworks)
}

func TestRewriteKeepsTheVariableOutOfTheFileAndItsCancellationIn(t *testing.T) {
	path := confFile(t, "port 1\n")
	live := NewLive(loadInImage(t, path))
	require.NoError(t, live.Rewrite())
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "port 1\n", string(text))

	_, err = live.Set("protected-mode", "yes")
	require.NoError(t, err)
	assert.False(t, live.Get().TrustPrivateNetworks)
	require.NoError(t, live.Rewrite())
	assert.False(t, loadInImage(t, path).TrustPrivateNetworks)
}
