package replication_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/upstream"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// inRedis70 are writes that Redis 7.0 has, and whose newer options never reach the journal.
const inRedis70 = `append bitfield blmove blmpop blpop brpop brpoplpush bzmpop bzpopmax bzpopmin copy decr decrby del
	expire expireat flushall flushdb function|flush getdel getex getset hdel hincrby hincrbyfloat hmset hset hsetnx
	incr incrby incrbyfloat linsert lmove lmpop lpop lpush lpushx lrem lset ltrim migrate move mset msetnx persist
	pexpire pexpireat pfadd pfdebug pfmerge psetex rename renamenx rpop rpoplpush rpush rpushx sadd sdiffstore set
	setbit setex setnx setrange sinterstore smove spop srem sunionstore swapdb unlink zdiffstore zmpop zpopmax
	zpopmin zrem zremrangebylex zremrangebyrank`

// journalledAsOthers are newer writes whose handlers always journal an older command.
const journalledAsOthers = "cf.delete delex hgetdel increx"

func TestSomeoneHasDecidedHowEachWriteReachesAReplicaThatIsNotBitloom(t *testing.T) {
	s, err := server.New(config.Default(), memory.NewBudget(1<<30), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	theirs := upstream.Commands()
	var unruled []string
	for _, c := range s.Table().Entries() {
		found, own := replication.RuleOf(c)
		if c.Flags&command.Write != 0 && !own && (!found || theirs[c.FullName()] == "") {
			unruled = append(unruled, c.FullName())
		}
	}
	assert.ElementsMatch(t, slices.Concat(strings.Fields(inRedis70), strings.Fields(journalledAsOthers)), unruled,
		"a new write needs a rule in translate.go, or a place in one of these lists")
	for name := range strings.FieldsSeq(inRedis70) {
		assert.Contains(t, theirs, name)
	}
}
