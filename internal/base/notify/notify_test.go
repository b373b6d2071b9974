package notify

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAClassIsOnByItsOwnLetterOrByA(t *testing.T) {
	assert.True(t, List.In("Kl"))
	assert.False(t, List.In("Kgs"))
	assert.True(t, Module.In("AE"))
	assert.True(t, Expired.Class.In("AE"))
	assert.False(t, KeyMiss.Class.In("AE"))
	assert.True(t, KeyMiss.Class.In("AEm"))
	assert.False(t, Event{}.Class.In("AKEmnoc"))
}
