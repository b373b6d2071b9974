package connections

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const noKey, noChannel = "-NOPERM No permissions to access a key", "-NOPERM No permissions to access a channel"

// withUser starts a server, and returns its default user and a connection of the user u.
func withUser(t *testing.T, rules string) (admin, user *client, connect func(...string) *client) {
	t.Helper()
	t.Parallel()
	connect = start(t)
	return connect("ACL SETUSER u on >p " + rules), connect("AUTH u p"), connect
}

func TestEveryCommandOfAPipelineIsChecked(t *testing.T) {
	admin, u, _ := withUser(t, "+get +incr ~mine")
	u.expect("INCR mine; INCR theirs; INCR mine; GET theirs; GET mine; DEL mine", "1", noKey, "2", noKey, "2",
		"-NOPERM User u has no permissions to run the 'del' command")
	admin.expect("EXISTS theirs; ACL SETUSER default resetkeys; EXISTS theirs", "0", "OK", noKey)
}

func TestRulesHoldWhenQueuedAndAgainAtExec(t *testing.T) {
	admin, u, _ := withUser(t, "+@all ~a ~b")
	u.expect("MULTI; INCR a; INCR c; EXEC", "OK", "QUEUED", noKey, "-EXECABORT…")
	u.expect("MULTI; INCR a; INCR b; INCR a", "OK", "QUEUED", "QUEUED", "QUEUED")
	admin.expect("ACL SETUSER u resetkeys ~a", "OK")
	u.expect("EXEC", "[1 -NOPERM ACLs rules changed…")
	admin.expect("MULTI; MGET a b; AUTH u p; GET b; EXEC", "OK", "QUEUED", "QUEUED", "QUEUED", "[[2 nil] OK -NOPERM…")
}

func TestRulesHoldInsideScripts(t *testing.T) {
	admin, u, _ := withUser(t, "+@all -del ~mine")
	const failure = "-ERR ACL failure in script: "
	u.expect(`EVAL "return redis.call('incr', 'mine')" 0; EVAL "return 1" 1 theirs`, "1", noKey)
	u.expect(`EVAL "return redis.call('incr', 'theirs')" 0`, failure+"No permissions to access a key…")
	u.expect(`EVAL "return redis.pcall('del', 'mine')" 0`, failure+"User u has no permissions to run the 'del' command")
	u.expect(`EVAL "return redis.call('sort', 'mine', 'get', '*')" 0`, "-ERR GET option of SORT denied…")
	u.expect(`EVAL "return redis.call('auth', 'default', 'x')" 0`, "-ERR This Redis command is not allowed…")
	u.expect(`EVAL "return {redis.acl_check_cmd('get', 'mine'), redis.acl_check_cmd('get', 'x')}" 0`, "[1 nil]")
	admin.expect("EXISTS theirs; ACL LOG", "0", "[[count 1 reason command context lua object del…")
}

func TestABlockedCommandIsCheckedAgainWhenItWakes(t *testing.T) {
	admin, u, _ := withUser(t, "+@all ~jobs")
	u.send("BLPOP jobs 0")
	admin.awaitInfo("blocked_clients", "1")
	admin.expect("ACL SETUSER u resetkeys; RPUSH jobs a", "OK", "1")
	u.hears(noKey)
	admin.expect("LLEN jobs", "1")
}

func TestAWaiterThatIsRefusedPassesItsTurnOn(t *testing.T) {
	admin, u, connect := withUser(t, "+@all ~jobs")
	u.send("BZPOPMIN jobs 0")
	admin.awaitInfo("blocked_clients", "1")
	next := connect()
	next.send("BZPOPMIN jobs 0")
	admin.awaitInfo("blocked_clients", "2")
	admin.expect("ACL SETUSER u resetkeys; ZADD jobs 1 a", "OK", "1")
	u.hears(noKey)
	next.hears("[jobs a 1]")
}

func TestKeyspaceEventsNeedTheirChannels(t *testing.T) {
	admin, u, _ := withUser(t, "+@all ~* &__keyspace@0__:mine")
	u.expect("PSUBSCRIBE __key*; SUBSCRIBE __keyevent@0__:set; SUBSCRIBE __keyspace@0__:mine", noChannel, noChannel, "[subscribe…")
	admin.expect("CONFIG SET notify-keyspace-events KEA; SET theirs 1; SET mine 1", "OK", "OK", "OK")
	u.hears("[message __keyspace@0__:mine set]")
}

func TestARefusedChangeOfSettingsLeavesThePassword(t *testing.T) {
	t.Parallel()
	connect := start(t, "--requirepass", "old", "--appendonly", "yes", "--enable-protected-configs", "yes")
	connect("AUTH old").expect(`CONFIG SET requirepass "" dir `+t.TempDir(), "-ERR CONFIG SET failed…")
	connect().expect("PING; AUTH old", "-NOAUTH…", "OK")
}

func TestSourcesNeedReadAndDestinationsWrite(t *testing.T) {
	admin, _, _ := withUser(t, "+@all %R~in %W~out")
	for line, refused := range map[string]string{
		"BM.STORE out OR in in": "", "BM.STORE in OR in": "in", "BM.STORE out OR in out": "out",
		"BM.COUNT OR in": "", "BM.COUNT OR in out": "out", "BM.RETENTION out in": "out", "BM.FREQUENCY in out": "out",
		"BM.SERIES 2 in in BY 7 FILTER in SPLIT 1 in": "", "BM.SERIES 2 in out": "out", "BM.LIFECYCLE 1 in BY 1 FILTER out": "out",
		"BM.COHORTS 1 in SPLIT 1 in ORLATER FILTER in FROM 1 out": "out", "BM.FUNNEL 1 1 in WINDOW 1 SPLIT 2 in out": "out", "BM.STREAK in 1 out 1": "out",
		"BM.ADD out 1": "", "BM.ADD in 1": "in", "BM.REM in 1": "in", "BM.IMPORT out x": "", "BM.IMPORT in x": "in",
		"BM.EXPORT out": "out", "BM.MEXISTS out 1": "out", "BM.STREAK out 1": "out", "BITRANGEINTARRAY out 0 1": "out",
		"ID.ASSIGN in x": "in", "ID.ASSIGN out x": "out", "ID.NAMES in 0": "", "ID.NAMES out 0": "out", "ID.OFFSETS out x": "out",
		"ID.MARK out in x": "out", "ID.FORGET out x": "", "ID.FORGET in x": "in",
		"BF.MERGE out in in": "", "BF.MERGE in in": "in", "BF.MERGE out in out": "out", "BF.ADD in x": "in", "CF.DELETE in x": "in",
		"CMS.MERGE out 2 in in WEIGHTS 1 2": "", "CMS.MERGE out 2 in out": "out", "CMS.MERGE out 9 other": "other",
		"MIGRATE h 1 in 0 0 KEYS out": "in",
	} {
		want := "OK"
		if refused != "" {
			want = "User u has no permissions to access the '" + refused + "' key"
		}
		assert.Equal(t, want, admin.do("ACL DRYRUN u "+line).Text, line)
	}
}

func TestRulesMayNameWhatOnlyRedisHas(t *testing.T) {
	const rules = "+arset -@array +@json +json.get +ft.search -debug +debug|sleep +cluster|slots +vadd"
	admin, u, _ := withUser(t, rules)
	assert.Contains(t, show(admin.do("ACL LIST")), "-@all "+rules)
	u.expect("PING; ARSET a 0 x", "-NOPERM…", "-ERR unknown command…")
}

func TestRulesUseTheOriginalNamesOfCommands(t *testing.T) {
	c := start(t, "--rename-command", "echo", "say", "--rename-command", "bm.add", "")("ACL SETUSER default -echo -bm.add")
	c.expect("SAY x; ACL SETUSER default +say", "-NOPERM…", "-ERR Error in ACL SETUSER modifier '+say': Unknown…")
}

func TestABadRuleChangesNothingAndShowsNoPassword(t *testing.T) {
	admin, _, _ := withUser(t, "+get ~a &b")
	before := show(admin.do("ACL LIST"))
	for _, rule := range []string{
		"<sesame", "#sesame", "!sesame", "(>sesame)", "( +get >sesame )", "(>sesame", `"+get|a b"`, `"(~a) +get)"`, `"~a\nb"`, "+|", "+@all|x",
	} {
		for _, name := range []string{"u", "new"} {
			reply := admin.do("ACL SETUSER " + name + " off %W~a &c -get >q " + rule)
			require.Error(t, reply.Err(), rule)
			assert.NotContains(t, reply.Text, "sesame")
		}
	}
	admin.expect(`ACL SETUSER ""; ACL SETUSER "a b"; ACL DELUSER u default; ACL LIST`, "-ERR Usernames…", "-ERR Usernames…", "-ERR The…", before)
}

func TestDeletingAUserClosesItsConnections(t *testing.T) {
	admin, u, connect := withUser(t, "+@all")
	admin.expect("ACL SETUSER u off", "OK")
	u.expect("ACL WHOAMI; AUTH u p", "u", "-WRONGPASS…")
	admin.expect("ACL DELUSER u nosuch u; ACL USERS", "1", "[default]")
	u.closed()

	self := connect("ACL SETUSER v on nopass +@all", "AUTH v any")
	self.expect("ACL DELUSER v; PING", "1")
	self.closed()
}

func TestClientsAreListedAndKilledByUser(t *testing.T) {
	admin, u, connect := withUser(t, "+@all")
	assert.Equal(t, "u", admin.describe(u.id())["user"])
	reset := connect("AUTH u p", "RESET")
	admin.expect("CLIENT KILL USER nosuch; CLIENT KILL USER u", "-ERR No such user 'nosuch'", "1")
	u.closed()
	reset.expect("ACL WHOAMI", "default")
}

func TestSubscribersThatLoseAChannelAreClosed(t *testing.T) {
	admin, u, connect := withUser(t, "+@all &a* &b*")
	u.expect("SUBSCRIBE a1 c; PSUBSCRIBE a1*; PUBLISH c m; SUBSCRIBE a1", noChannel, noChannel, noChannel, "[subscribe a1 1]")
	losers := []*client{connect("AUTH u p", "SUBSCRIBE b1"), connect("AUTH u p", "SSUBSCRIBE b1"), connect("AUTH u p", "PSUBSCRIBE a*")}
	admin.expect("ACL SETUSER u resetchannels (&a?); PUBLISH a1 m", "OK", "…") // the count may include those that are closing
	u.hears("[message a1 m]")
	for _, loser := range losers {
		loser.closed()
	}
}

func TestTheDefaultUserDecidesWhoMustLogIn(t *testing.T) {
	admin, _, connect := withUser(t, "+ping")
	admin.expect("ACL SETUSER default off; PING", "OK", "PONG")
	connect().expect("PING; AUTH default x; HELLO 2 AUTH u p; PING; RESET; PING", "-NOAUTH…", "-WRONGPASS…", "[server…", "PONG", "RESET", "-NOAUTH…")
	admin.expect("ACL SETUSER default on >a >b; CONFIG SET timeout 0", "OK", "OK")
	connect().expect("PING; AUTH a; AUTH b", "-NOAUTH…", "OK", "OK")
	admin.expect("CONFIG SET requirepass c", "OK")
	connect().expect("AUTH a; AUTH c", "-WRONGPASS…", "OK")
}

func TestRefusalsAreLoggedAndCounted(t *testing.T) {
	admin, u, _ := withUser(t, "+get +publish +multi +reset")
	u.expect("GET a; PING; GET a; PUBLISH c m; AUTH u x; MULTI; GET "+strings.Repeat("k", 2000)+"; RESET",
		noKey, "-NOPERM…", noKey, noChannel, "-WRONGPASS…", "OK", noKey, "RESET")
	var entries []string
	for _, entry := range admin.do("ACL LOG").Elems {
		e := entry.Texts()
		entries = append(entries, strings.Join([]string{e[15], e[1], e[3], e[5], e[7], e[9], fields(e[13], "=")["cmd"]}, " "))
	}
	assert.Equal(t, []string{
		"4 1 key multi " + strings.Repeat("k", 1024) + " u get", "3 1 auth toplevel AUTH u auth",
		"2 1 channel toplevel c u publish", "0 2 key toplevel a u get", "1 1 command toplevel ping u ping",
	}, entries)
	assert.Subset(t, admin.info(), map[string]string{
		"acl_access_denied_auth": "1", "acl_access_denied_cmd": "1", "acl_access_denied_key": "3", "acl_access_denied_channel": "1",
	})

	admin.expect("CONFIG SET acllog-max-len 2; CONFIG RESETSTAT; AUTH nosuch x", "OK", "OK", "-WRONGPASS…")
	assert.Len(t, admin.do("ACL LOG").Elems, 2)
	assert.Len(t, admin.do("ACL LOG 1").Elems, 1)
	assert.Subset(t, admin.info(), map[string]string{"acl_access_denied_auth": "1", "acl_access_denied_key": "0"})
	admin.expect("ACL LOG RESET; ACL LOG", "OK", "[]")
}

func TestGeneratedPasswordsHaveTheirLength(t *testing.T) {
	admin, _, _ := withUser(t, "")
	first := admin.do("ACL GENPASS").Text
	assert.Regexp(t, `^[0-9a-f]{64}$`, first)
	assert.Regexp(t, `^[0-9a-f]{3}$`, admin.do("ACL GENPASS 9").Text)
	assert.NotEqual(t, first, admin.do("ACL GENPASS").Text)
	admin.expect("ACL GENPASS 0; ACL GENPASS 4097", "-ERR ACL GENPASS…", "-ERR ACL GENPASS…")
}

func TestNoSubscriptionOutlivesAChangeThatRacesWithIt(t *testing.T) {
	admin, _, connect := withUser(t, "+@all")
	for range 100 {
		admin.expect("ACL SETUSER u allchannels", "OK")
		u := connect("AUTH u p")
		u.send("SUBSCRIBE c")
		admin.expect("ACL SETUSER u resetchannels", "OK")
		if first, _ := u.in.ReadString('\n'); !strings.HasPrefix(first, "-NOPERM") {
			_, err := io.ReadAll(u.in)
			require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the connection must close")
		}
	}
}
