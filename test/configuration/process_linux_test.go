package configuration

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAPasswordIsNotInTheProcessList(t *testing.T) {
	for _, args := range [][]string{
		{"--requirepass", "hunter2"}, {"--REQUIREPASS hunter2"}, {"--user", "default", "on", ">hunter2", "+@all"},
	} {
		server := harness.Bitloom(t, args...)
		listed := read(t, "/proc", strconv.Itoa(server.Pid()), "cmdline")
		assert.Contains(t, listed, "--port")
		assert.NotContains(t, listed, "hunter2")
		assert.Equal(t, "OK", server.Connect(t, harness.RESP2).Do("AUTH", "hunter2").Text)
	}
}
