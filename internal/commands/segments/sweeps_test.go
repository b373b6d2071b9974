package segments

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestSweepsReply(t *testing.T) {
	for script, want := range map[string]string{
		"BM.SERIES 3 mon tue wed WINDOW 2":                                  "*3 :2 :3 :3",
		"BM.SERIES 4 mon none tue wed; BM.SERIES 3 none mon wed window all": "*4 :2 :0 :2 :2 *3 :0 :2 :3",
		"BM.SERIES 3 mon tue wed BY 2; BM.SERIES 3 mon tue wed BY 1,5":      "*2 :3 :2 *2 :2 :3",
		"BM.SERIES 2 mon tue FILTER wed; BM.SERIES 1 mon FILTER none":       "*2 :1 :1 *1 :0",
		"BM.SERIES 2 mon tue SPLIT 2 mon none FILTER tue":                   "*2 *2 :1 :1 *2 :0 :0",
		"BM.SERIES 1 mon SPLIT 1 tue":                                       "*1 *1 :1",
		"BM.LIFECYCLE 3 mon tue wed":                                        "*3 *4 :2 :0 :0 :0 *4 :1 :1 :0 :1 *4 :0 :1 :1 :1",
		"BM.COHORTS 3 mon tue wed":                                          "*3 *3 :2 :1 :1 *2 :1 :1 *1 :0",
		"BM.COHORTS 3 mon tue wed ORLATER FOLLOW 1":                         "*3 *2 :2 :2 *2 :1 :1 *1 :0",
		"BM.COHORTS 2 mon tue FROM 2 tue wed":                               "*2 *2 :2 :2 *1 :2",
		"BM.FUNNEL 2 4 mon none wed tue WINDOW 1":                           "*2 :2 :1",
		"BM.FUNNEL 2 4 mon none wed tue WINDOW 2":                           "*2 :2 :2",
		"MULTI; BM.SERIES 1 mon; BM.ADD mon 9; BM.SERIES 1 mon; EXEC":       "+OK +QUEUED +QUEUED +QUEUED *3 *1 :2 :1 *1 :3",
	} {
		s := newSession(nil)
		run(s, "BM.ADD mon 1 2; BM.ADD tue 2 3; BM.ADD wed 1 3")
		assert.Equal(t, want, run(s, "%s", script), script)
		s.Close()
		assert.Equal(t, s.Tx.Store().Budget.Data(), s.Tx.Store().Budget.Used(), "a sweep kept its memory")
	}
}

func TestASweepNamesItsMistake(t *testing.T) {
	s := newSession(nil)
	run(s, "BM.ADD a 1; SADD set 1")
	for line, want := range map[string]string{
		"BM.SERIES 0 a":                    "ERR numkeys must be an integer from 1 to 4096",
		"BM.SERIES a b":                    "ERR numkeys must be",
		"BM.SERIES 3 a b":                  "ERR numkeys is 3, but only 2 arguments follow it",
		"BM.SERIES 1 a b":                  "ERR unknown option 'b': after numkeys keys, this command takes WINDOW, BY, FILTER, SPLIT",
		"BM.SERIES 1 a WINDOW 0":           "ERR WINDOW must be",
		"BM.SERIES 1 a WINDOW":             "ERR WINDOW needs a value",
		"BM.SERIES 1 a BY 7,":              "ERR BY must be",
		"BM.SERIES 1 a BY 7,0":             "ERR BY must be",
		"BM.SERIES 1 a FILTER a filter a":  "ERR FILTER is given twice",
		"BM.SERIES 1 a SPLIT 0":            "ERR SPLIT's numkeys must be",
		"BM.SERIES 1 a SPLIT 2 a":          "ERR SPLIT's numkeys is 2",
		"BM.SERIES 1 a SPLIT 1 set":        "'set' is not a bitmap",
		"BM.LIFECYCLE 1 a WINDOW 2":        "ERR unknown option 'WINDOW'",
		"BM.COHORTS 2 a a FROM 1 a":        "ERR FROM needs 2 keys",
		"BM.COHORTS 1 a FOLLOW -1":         "ERR FOLLOW must be",
		"BM.FUNNEL 0 1 a WINDOW 1":         "ERR steps must be an integer from 1 to 32",
		"BM.FUNNEL 2 3 a a a WINDOW 1":     "ERR numkeys counts the keys of all 2 steps",
		"BM.FUNNEL 2 2 a a":                "ERR a funnel needs a WINDOW",
		"BM.FUNNEL 2 2 a a WINDOW 1 BY 7":  "ERR unknown option 'BY'",
		"BM.FUNNEL 2 2 a set WINDOW 1":     "WRONGTYPE",
		"BM.SERIES 9223372036854775807 a":  "ERR numkeys must be",
		"BM.COHORTS 1 a FROM -9 a ORLATER": "ERR FROM's numkeys must be",
	} {
		assert.Contains(t, run(s, "%s", line), want, line)
	}
	s.Close()
	assert.Equal(t, s.Tx.Store().Budget.Data(), s.Tx.Store().Budget.Used(), "a refusal kept its memory")
}

// Locks and permissions follow the declared keys, so a key that is read must be among them.
func TestTheKeysThatASweepReadsAreTheDeclaredOnes(t *testing.T) {
	r, s := seeded.Rand(t), newSession(nil)
	var read [][]byte
	parser := command.NewTable(command.Family{Commands: []command.Command{{
		Name: "parse", Arity: -3, Flags: command.ReadOnly, Keys: timelineKeys(1), Run: func(c *command.Call) error {
			request, err := parseRequest(&c.Args, maxKeys, "FROM", "FOLLOW", "ORLATER", "BY", "WINDOW")
			if read = nil; err == nil {
				for _, key := range request.keys {
					read = append(read, key.Name)
				}
			}
			return err
		},
	}}})
	s = dispatch.NewSession(parser, s.Tx.Store(), config.NewLive(config.Default()))
	names := []string{"a", "1", "FILTER", "SPLIT", "from"}
	parts := []string{"FILTER %", "split 1 %", "SPLIT 2 % %", "FROM 2 % %", "BY 1", "WINDOW ALL", "FOLLOW 2", "ORLATER", "%", "BY %"}
	accepted := 0
	for range 2000 {
		line := "PARSE 2 % %"
		for range r.IntN(6) {
			line += " " + parts[r.IntN(len(parts))]
		}
		for strings.Contains(line, "%") {
			line = strings.Replace(line, "%", names[r.IntN(len(names))], 1)
		}
		args := bytes.Fields([]byte(line))
		s.Run([][][]byte{args})
		if s.Reply.Take(); read != nil {
			declared, err := parser.Find(args).KeysIn(args)
			require.NoError(t, err, line)
			require.Equal(t, declared, read, line)
			accepted++
		}
	}
	assert.Greater(t, accepted, 500)
}

func TestTenYearsOfDaysFitInOneCommand(t *testing.T) {
	const days = 3653
	s, keys := newSession(nil), ""
	for day := range days {
		run(s, "BM.ADD %d 99999999 %d", day, day*20_000)
		keys += fmt.Sprint(" ", day)
	}
	assert.Equal(t, "*3653 :2 :3"+strings.Repeat(" :4", days-2), run(s, "BM.SERIES %d%s WINDOW 3", days, keys))
	assert.Equal(t, "*3653 *4 :2 :0 :0 :0"+strings.Repeat(" *4 :1 :1 :0 :1", days-1), run(s, "BM.LIFECYCLE %d%s", days, keys))
	assert.Equal(t, "*3653 *2 :2 :1"+strings.Repeat(" *2 :1 :0", days-2)+" *1 :1", run(s, "BM.COHORTS %d%s FOLLOW 1", days, keys))
	assert.Equal(t, "*4"+strings.Repeat(" :3654", 4), run(s, "BM.FUNNEL 4 %d%s WINDOW 365", 4*days, strings.Repeat(keys, 4)))
}

func TestASweepPastItsLimitsIsRefusedBeforeItStarts(t *testing.T) {
	s := newSession(nil)
	run(s, "SETBIT all 99999999 0; BITOP NOT all all; BM.ADD one 1")
	decade := strings.Repeat(" all", 3653)
	assert.Contains(t, run(s, "BM.COHORTS 3653%s", decade), "-ERR too much work")
	assert.Contains(t, run(s, "BM.SERIES 3653%s WINDOW 30 SPLIT 3653%[1]s", decade), "-ERR too much work")
	assert.Contains(t, run(s, "BM.COHORTS 3653%s SPLIT 3 a b c", strings.Repeat(" one", 3653)), "-ERR too much work")

	fourEach := "BM.LIFECYCLE 4096" + strings.Repeat(" one", 4096) + " SPLIT %d%s"
	assert.Contains(t, run(s, fourEach, 1025, strings.Repeat(" one", 1025)), "-ERR too much work")

	// In a transaction a long sweep is accepted, and then runs only if its reply is sent.
	client := new(unsent)
	s.Reply.Sink = client
	for i, line := range []string{
		fmt.Sprintf(fourEach, 1024, strings.Repeat(" one", 1024)),
		"BM.COHORTS 3653" + decade + " BY 7",
		"BM.COHORTS 3653" + decade + " FOLLOW 180",
		"BM.SERIES 3653" + decade + " WINDOW 30 SPLIT 180" + strings.Repeat(" all", 180),
	} {
		run(s, "MULTI; %s; EXEC", line)
		require.Len(t, client.streams, i+1)
		client.streams[i].Release()
	}

	small := dispatch.NewSession(table, keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(64 << 20)}), config.NewLive(config.Default()))
	assert.Equal(t, ":1 -"+string(command.ErrOOM), run(small, "BM.ADD one 1; BM.COHORTS 3653%s", strings.Repeat(" one", 3653)))
}

// unsent is a client whose replies have not left yet.
type unsent struct{ streams []resp.Stream }

func (*unsent) Stage([]byte)                {}
func (u *unsent) StageStream(s resp.Stream) { u.streams = append(u.streams, s) }
func (*unsent) Broken() bool                { return false }

func TestALongSweepInATransactionIsComputedAfterItFromWhatItSaw(t *testing.T) {
	s, client := newSession(nil), new(unsent)
	run(s, "SETBIT all 9999999 0; BITOP NOT all all")
	s.Reply.Sink = client
	run(s, "MULTI; BM.REM all 1; BM.SERIES 20%s WINDOW 2; BM.REM all 2; EXEC; DEL all", strings.Repeat(" all", 20))
	require.Len(t, client.streams, 1)
	var reply strings.Builder
	n, err := client.streams[0].WriteTo(&reply)
	require.NoError(t, err)
	assert.Equal(t, "*20\r\n"+strings.Repeat(":9999999\r\n", 20), reply.String())
	assert.EqualValues(t, reply.Len(), n)
	client.streams[0].Release()
	s.Close()
	assert.Equal(t, s.Tx.Store().Budget.Data(), s.Tx.Store().Budget.Used(), "the sweep kept its memory")
}

func TestAHyperLogLogIsNoSetOfIDs(t *testing.T) {
	s := newSession(nil)
	run(s, "PFADD empty; PFADD sparse a b c; BM.ADD day 1; SET text HYLLs-are-alive-with-the-sound")
	for i := range 5000 {
		run(s, "PFADD dense %d", i)
	}
	run(s, "BITOP OR copied dense")
	for _, key := range []string{"empty", "sparse", "dense", "copied"} {
		before := run(s, "GET %s; BITCOUNT %[1]s", key)
		assert.NotContains(t, before, "WRONGTYPE")
		for _, line := range []string{
			"BM.COUNT OR day %s", "BM.STORE day OR %s", "BM.RETENTION %s day", "BM.FREQUENCY %s", "BM.EXPORT %s",
			"BM.SERIES 1 %s", "BM.LIFECYCLE 1 day FILTER %s", "BM.COHORTS 1 day FROM 1 %s", "BM.FUNNEL 1 1 day WINDOW 1 SPLIT 1 %s",
			"BM.ADD %s 0", "BM.REM %s 1", "BM.MEXISTS %s 1", "BM.STREAK day 1 %s 1",
		} {
			assert.Equal(t, "-WRONGTYPE '"+key+"' is a HyperLogLog, not a bitmap: use the PF commands", run(s, line, key), line)
		}
		assert.Equal(t, before, run(s, "GET %s; BITCOUNT %[1]s", key))
	}
	assert.Equal(t, run(s, "BITCOUNT text"), run(s, "BM.COUNT 1 text"))
}

func TestMistakesThatAnEarlierVersionLoggedStillReplay(t *testing.T) {
	s := newSession(nil)
	run(s, "PFADD sketch a b c; BM.ADD a 1 2 3; BM.ADD b 3 4")
	assert.Contains(t, run(s, "BM.STORE day any(1-2) a b"), "write 1..2 for the range")
	s.Tx.Mode = keyspace.Replay
	assert.Equal(t, ":2", run(s, "BM.STORE day any(1-2) a b"))
	assert.Equal(t, run(s, "BITCOUNT sketch"), run(s, "BM.STORE day OR sketch"))
}
