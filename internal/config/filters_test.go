package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModuleArgumentsAreSettings(t *testing.T) {
	path := confFile(t, "loadmodule /lib/redisbloom.so ERROR_RATE 0.9 initial_size 7 CF_MAX_EXPANSIONS 5 cf-bucket-size 3\n")
	live := NewLive(mustLoad(t, path))
	assert.Equal(t, Filters{0.25, 7, 2, 1024, 3, 20, 1, 5}, live.Get().Filters)
	mustSet(t, live, "bf-error-rate", "1e-5")
	assert.Contains(t, rewritten(t, live), "\nbf-error-rate 0.00001\n")
}

func TestBadFilterSettingsAreRefused(t *testing.T) {
	for _, option := range []string{
		"bf-error-rate 0", "bf-error-rate 1", "bf-error-rate nan", "bf-initial-size 0", "cf-bucket-size 256", "cf-initial-size 3",
	} {
		name, value, _ := strings.Cut(option, " ")
		assert.Contains(t, loadError(t, "--"+option), name)
		assert.Contains(t, loadError(t, "--loadmodule redisbloom.so "+option), name)
		live := NewLive(Default())
		_, err := live.Set(name, value)
		require.Error(t, err, option)
		assert.Equal(t, Default().Filters, live.Get().Filters)
	}
	assert.Contains(t, loadError(t, "--loadmodule redisbloom.so port 1"), "RedisBloom's arguments are")
	mustSet(t, NewLive(Default()), "cf-initial-size", "2", "cf-bucket-size", "1")
}
