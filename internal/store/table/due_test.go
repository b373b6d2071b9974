package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExpiredKeysThatScheduledPassesOverAreOverdueLater(t *testing.T) {
	var table Table
	key := []byte("expired")
	table.Put(key, Hash(key), Item{Expiry: 10})
	assert.Empty(t, table.Scheduled(100, 200))
	assert.Equal(t, key, table.RandomExpiring().Key())
	assert.Empty(t, table.Overdue(200, nil))
	assert.Equal(t, [][]byte{key}, table.Overdue(201, nil))
}
