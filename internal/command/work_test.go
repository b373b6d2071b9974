package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

func TestOnlyUnusualWorkFromAClientIsRefused(t *testing.T) {
	c := Call{Tx: &keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(1 << 30)}).NewLocker().Tx}
	require.NoError(t, c.LimitWork(MaxSteps, 0, "do less"))
	require.NoError(t, c.LimitWork(2*MaxSteps, 2*MaxSteps, "do less"))
	require.EqualError(t, c.LimitWork(MaxSteps+1, MaxSteps, "do less"), "ERR too much work for one command: do less")
	c.Tx.Mode = keyspace.Replay
	require.NoError(t, c.LimitWork(2*MaxSteps, 0, "do less"))
}
