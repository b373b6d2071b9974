package replication

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAReplicaTakesHashTemplatesAndRoaringBitmaps(t *testing.T) {
	t.Parallel()
	const (
		user     = "\xf2\x00\x01\x04name" + "\x20\x04user\x00\x03ann"
		twoZeros = "\x21\x03mon\x02\x08\x00\x00\x00\x00\x00\x00\x00\x00"
	)
	addr, _ := fakePrimary(t, strings.Replace(fullCopy(user+twoZeros), "REDIS0009", "REDIS0017", 1)+
		stream("BITCONVERT mon", "BITCONVERT empty", "MULTI", "BITCONVERT tue", "SETBIT tue 1 1", "EXEC",
			"BITROAROP OR either mon tue", "SET done 1"))
	replica := bitloom(t)
	replica.point(addr)
	harness.Await(t, "the last command", func() bool { return replica.Do("EXISTS", "done").Text == "1" })
	assert.Equal(t, "ann", replica.Do("HGET", "user", "name").Text)
	assert.Equal(t, "\x40\x00", replica.Do("GET", "either").Text)
	assert.Equal(t, "1", replica.Do("EXISTS", "empty").Text)
}
