package replication

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestBothEndsSayWhatTheyAre(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), bitloom(t, "--replica-announce-ip", "replica.example", "--replica-announce-port", "7", "--replica-priority", "5")
	replica.follow(primary.Addr)
	primary.must("SET a 1", "WAIT 1 0")
	offset := primary.Info("master_repl_offset")
	assert.Equal(t, []string{"slave", "127.0.0.1", portOf(primary.Addr), "connected", offset}, replica.Do("ROLE").Texts())
	assert.Equal(t, []string{"replica.example", "7", offset}, primary.Do("ROLE").Elems[2].Elems[0].Texts())
	assert.Contains(t, primary.Info("slave0"), "ip=replica.example,port=7,state=online,offset="+offset)
	assert.Equal(t, "5", replica.Info("slave_priority"))
	assert.Contains(t, replica.must("INFO commandstats"), "cmdstat_set:calls=1,")
	assert.Contains(t, replica.Do("HELLO").Texts(), "replica")
	assert.Equal(t, "OK Already connected to specified master", replica.must("SLAVEOF 127.0.0.1 "+portOf(primary.Addr)))
	assert.Equal(t, "ERR Invalid master port", replica.say("REPLICAOF 127.0.0.1 65536"))

	assert.Contains(t, primary.must("CLIENT LIST TYPE replica"), "flags=S")
	assert.Contains(t, replica.must("CLIENT LIST TYPE master"), "flags=M")
	assert.Equal(t, "00", primary.must("CLIENT KILL TYPE normal")+replica.must("CLIENT KILL TYPE normal"))
	assert.Equal(t, "1", primary.must("CLIENT KILL TYPE replica"))
	primary.AwaitInfo("sync_partial_ok", "1")
	primary.must("SET a 2", "WAIT 1 0")
	assert.Equal(t, "1", replica.must("CLIENT KILL TYPE master"))
	primary.AwaitInfo("sync_partial_ok", "2")
}

func TestAReplicaRefusesWritesAndReleasesItsBlockedClients(t *testing.T) {
	t.Parallel()
	s := bitloom(t)
	queued, blocked, waiting := s.another(), s.another(), s.another()
	queued.must("MULTI", "SET a 1")
	require.NoError(t, blocked.Conn.Send(command{"BLPOP", "list", "0"}))
	require.NoError(t, waiting.Conn.Send(command{"WAIT", "1", "0"}))
	s.AwaitInfo("blocked_clients", "2")
	s.point(listen(t, nothing))
	assert.Contains(t, blocked.receive().Text, "UNBLOCKED")
	assert.Contains(t, waiting.receive().Text, "UNBLOCKED")
	assert.Contains(t, queued.say("EXEC"), "READONLY")
	assert.Contains(t, s.say("SET a 1"), "READONLY")
	assert.Contains(t, s.say("PSYNC ? -1"), "NOMASTERLINK")

	assert.Equal(t, "0", s.must("EXISTS a"))
	s.must("CONFIG SET replica-serve-stale-data no")
	assert.Contains(t, s.say("EXISTS a"), "MASTERDOWN")
	s.must("INFO", "REPLICAOF NO ONE", "SET a 1")
}

func TestAReplicaChangesNothingOfItsOwnAccord(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, fullCopy("")+stream("SET gone 1 PXAT 1", "INCR gone", "HSETEX h PXAT 1 FIELDS 1 f v", "PFADD p a b", "SET k v"))
	replica := bitloom(t, "--maxmemory", "1", "--maxmemory-policy", "allkeys-random")
	replica.follow(addr)
	harness.Await(t, "the stream", func() bool { return replica.must("DBSIZE") == "4" })
	sketch := replica.must("GET p")
	assert.Equal(t, []string{"0", "0", "2"}, []string{replica.must("EXISTS gone"), replica.must("HEXISTS h f"), replica.must("PFCOUNT p")})
	assert.Equal(t, sketch, replica.must("GET p"))
	harness.Await(t, "a few sweeps", func() bool { return replica.Info("master_last_io_seconds_ago") != "0" })
	assert.Equal(t, "4", replica.must("DBSIZE"))

	replica.must("CONFIG SET maxmemory 0", "REPLICAOF NO ONE")
	harness.Await(t, "expiry to resume", func() bool { return replica.must("DBSIZE") == "2" })
}

func TestMessagesAndEventsReachAReplicasSubscribersInOrderAndStayOutOfTheLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	primary, replica := mortal(t, dir, "--rename-command", "publish", "tell"), bitloom(t, "--notify-keyspace-events", "E$")
	replica.follow(primary.Addr)
	replica.must("PSUBSCRIBE *")
	primary.Pipeline(command{"SET", "a", "1"}, command{"TELL", "news", "first"}, command{"MULTI"}, command{"TELL", "news", "second"},
		command{"SET", "b", "1"}, command{"EXEC"})
	for _, want := range []string{"a", "first", "second", "b"} {
		assert.Equal(t, want, replica.receive().Texts()[3])
	}
	primary.kill()
	assert.Equal(t, "2", mortal(t, dir).must("DBSIZE"))
}

func TestAReplicaUnderstandsItsPrimarysRenamedCommands(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, fullCopy("")+stream("PUT a 1", "SET b 1", "DEL a", "PUT c 1"))
	replica := bitloom(t, "--rename-command", "set", "put", "--rename-command", "del", "")
	replica.follow(addr)
	harness.Await(t, "the stream", func() bool { return replica.must("EXISTS c") == "1" })
	assert.ElementsMatch(t, []string{"b", "c"}, replica.Do("KEYS", "*").Texts())
}

func TestAReplicaLogsInWithItsPassword(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), mortal(t, "", "--masterauth", "hunter2")
	primary.must("ACL SETUSER follower on >sesame +psync +replconf", "CONFIG SET requirepass other", "AUTH other", "SET a 1")
	replica.point(primary.Addr)
	replica.awaitCause("WRONGPASS")
	replica.must("CONFIG SET masteruser follower masterauth sesame")
	replica.must("ACL SETUSER default -set") // which is no concern of the link
	primary.must("SET b 1", "WAIT 1 0")
	replica.equals(primary)
	assert.NotContains(t, replica.kill(), "hunter2")
}

func TestTheRoleSurvivesARestartOnceTheConfigurationIsRewritten(t *testing.T) {
	t.Parallel()
	primary, file := bitloom(t), configFile(t, "")
	replica := configured(t, harness.BitloomOptions(t), file)
	replica.must("MULTI", "SLAVEOF 127.0.0.1 "+portOf(primary.Addr), "CONFIG REWRITE", "INFO", "EXEC")
	assert.Equal(t, "slave", replica.Info("role"))
	replica.kill()
	replica = configured(t, harness.BitloomOptions(t), file)
	replica.AwaitInfo("master_link_status", "up")
	replica.must("REPLICAOF NO ONE", "CONFIG REWRITE")
	replica.kill()
	assert.Equal(t, "master", configured(t, harness.BitloomOptions(t), file).Info("role"))
}

func configFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "server.conf")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// configured starts a server whose first argument is a file, beside which it keeps its data.
func configured(t *testing.T, options harness.Options, file string) *server {
	t.Helper()
	options.Prefix, options.Path, options.Dir = []string{options.Path}, file, filepath.Dir(file)
	return startMortal(t, options)
}

func TestBothEndsGiveUpOnSilenceAndPingsPreventIt(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t, "--repl-timeout", "2", "--repl-ping-replica-period", "1", "--timeout", "60")
	harness.Await(t, "a ping", func() bool { return strings.Contains(replica.must("CLIENT LIST TYPE master"), "cmd=ping") })
	silent, _ := fakePrimary(t, fullCopy(""))
	other := bitloom(t, "--repl-timeout", "1")
	other.point(silent)

	replica.Signal(syscall.SIGSTOP)
	defer replica.Signal(syscall.SIGCONT)
	other.awaitCause("silent")
	primary.AwaitInfo("connected_slaves", "0")
}

func TestAPasswordThatThePrimaryQuotesIsNotShown(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t, "--rename-command", "auth", "login"), mortal(t, "", "--masterauth", "hunter2")
	replica.point(primary.Addr)
	replica.awaitCause("unknown command")
	assert.NotContains(t, replica.must("INFO"), "hunter2")
	assert.NotContains(t, replica.kill(), "hunter2")
}

func TestATopKFollowsBitloomExactlyAndAnyOtherPrimaryWithAWarning(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), mortal(t, "")
	add := "TOPK.ADD k" + strings.Repeat(" a b c d a a e", 50)
	primary.must("TOPK.RESERVE k 3 2 2 0.9", add)
	replica.follow(primary.Addr)
	primary.must(add)
	replica.equals(primary)
	assert.NotContains(t, replica.must("INFO"), "master_link_warning")

	other, _ := fakePrimary(t, fullCopy("")+stream("TOPK.RESERVE k 3", "TOPK.ADD k a", "TOPK.INCRBY k a 2", "SET after 1"))
	replica.point(other)
	harness.Await(t, "the stream", func() bool { return replica.must("EXISTS after") == "1" })
	assert.Contains(t, replica.must("INFO"), "master_link_warning:Top-K")
	replica.follow(primary.Addr)
	assert.NotContains(t, replica.must("INFO"), "master_link_warning", "a full copy ends the drift")
	assert.Equal(t, 1, strings.Count(replica.kill(), "Top-K"))
}
