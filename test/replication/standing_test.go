package replication

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// unfinishedCopy is an answer to PSYNC that stalls after the given records.
func unfinishedCopy(id int, records string) string {
	return fmt.Sprintf("+FULLRESYNC %040d 100\r\n$99999999\r\nREDIS0009%s", id, records)
}

func TestAReplicaThatHaltedStaysUnfitForPromotionUntilItHasCaughtUp(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, fullCopy("")+stream("ARSET s 0 v"))
	replica := bitloom(t)
	replica.point(addr)
	replica.AwaitInfo("master_link_halted", "1")
	replica.point(listen(t, nothing))
	assert.Equal(t, "0", replica.Info("slave_priority"))
	replica.follow(bitloom(t).Addr)
	assert.Equal(t, "100", replica.Info("slave_priority"))
}

func TestAReplicaSaysHowLongItHasBeenCutOffAlsoUnderANewPrimary(t *testing.T) {
	t.Parallel()
	_, replica := pair(t)
	replica.point(listen(t, nothing))
	assert.GreaterOrEqual(t, replica.number("master_link_down_since_seconds"), 0)
}

func TestAnOffsetInAnotherStreamDoesNotOutrankTheSiblings(t *testing.T) {
	t.Parallel()
	for id, offset := range map[int]string{7: "100", 8: "0"} {
		first, _ := fakePrimary(t, fullCopy(""))
		second, _ := fakePrimary(t, unfinishedCopy(id, ""))
		replica := bitloom(t)
		replica.follow(first)
		replica.point(second)
		replica.AwaitInfo("master_sync_in_progress", "1")
		assert.Equal(t, offset, replica.Info("slave_repl_offset"))
		replica.follow(first)
		assert.Equal(t, "100", replica.Info("slave_repl_offset"))
	}
}
