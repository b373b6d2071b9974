package feature

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryFeatureIsDescribed(t *testing.T) {
	for i := range Count {
		assert.NotEmpty(t, Set(1<<i).String(), i)
	}
	assert.Equal(t, Dictionaries.String()+", and "+FieldExpiry.String(), (FieldExpiry | Dictionaries).String())
}

func TestTheBitsAreThoseThatEarlierReplicasSend(t *testing.T) {
	assert.Equal(t, []Set{1, 2, 4, 8}, []Set{Extensions, Dictionaries, FieldExpiry, RedisBloom})
}
