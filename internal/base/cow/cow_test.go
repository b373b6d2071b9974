package cow

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestForkMakesExistingPartsForeignToBothSides(t *testing.T) {
	var original Owner
	part := original.Stamp()
	assert.True(t, original.Owns(part))

	clone := original.Fork()
	assert.False(t, original.Owns(part))
	assert.False(t, clone.Owns(part))
	assert.True(t, clone.Owns(clone.Stamp()))
	assert.False(t, original.Owns(clone.Stamp()))
}

func TestTheLastMemberOwnsEverything(t *testing.T) {
	var original Owner
	part := original.Stamp()
	first, second := original.Fork(), original.Fork()

	first.Leave()
	assert.False(t, second.Owns(part))
	original.Leave()
	assert.True(t, second.Owns(part))
}
