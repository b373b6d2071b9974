//go:build clients

package clients

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRedisPyLocksAndKeepsABloomFilterInLua(t *testing.T) {
	const onRedis = `counted: 100
acquired: True False
extended: True
renewed: True
released: True
members found: 2000
strangers found: 25
bits set: 9950
`
	scripts := program{argv: []string{"python3", "testdata/scripts.py"}, env: []string{"REDIS_URL=redis://" + harness.Bitloom(t).Addr}}
	assert.Equal(t, onRedis, scripts.output(t))
}
