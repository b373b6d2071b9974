package server

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
)

var (
	fuzzKeys = strings.Fields("short sparse dense sketch bloom cuckoo counts top hash set dict missing")
	fuzzData = []string{
		"SET short 12", "SETBIT sparse 3000000 1", "BITOP NOT dense sparse", "PFADD sketch a b c",
		"CMS.INITBYDIM counts 7 2", "TOPK.RESERVE top 2",
		"BF.ADD bloom a", "CF.ADD cuckoo a", "HSET hash 1 1 2 2", "SADD set 1 2 a", "ID.ASSIGN dict 1 a",
	}
	fuzzWords = strings.Split("0,0,1,1,1,2,2,3,-1,-2,7,64,513,65536,300000,0.01,1e-300,inf,nan,,*,[,a,i64,u63,u8,#9,"+
		"9223372036854775807,-9223372036854775808", ",")
	syntaxWord = regexp.MustCompile(`[\w-]+`)
)

// fuzzCommand follows the syntax of a command, but drops and changes words.
func fuzzCommand(r *rand.Rand, c *command.Command) [][]byte {
	words, keepOneIn := strings.Split(c.FullName(), "|"), 1+r.IntN(4)
	for _, word := range syntaxWord.FindAllString(c.Syntax, -1) {
		switch {
		case (len(words) >= max(c.Arity, -c.Arity) || word == strings.ToUpper(word)) && r.IntN(keepOneIn) > 0:
		case word == strings.ToUpper(word):
			words = append(words, word)
		case word != "numkeys" && strings.Contains(word, "key"), word == "source", word == "destination":
			words = append(words, fuzzKeys[r.IntN(len(fuzzKeys))])
		default:
			words = append(words, fuzzWords[r.IntN(len(fuzzWords))])
		}
	}
	if c.Arity > 0 {
		words = words[:min(len(words), c.Arity)]
	}
	return bytes.Split([]byte(strings.Join(words, " ")), []byte(" "))
}

func FuzzEveryCommandGivesOneReplyAndReturnsItsMemory(f *testing.F) {
	for seed := range uint64(3) {
		f.Add(seed)
	}
	table := ReplayTable()
	commands := table.Entries()
	f.Fuzz(func(t *testing.T, seed uint64) {
		r, now, budget := rand.New(rand.NewPCG(seed, 0)), time.UnixMilli(1e12), memory.NewBudget(64<<20)
		store := keyspace.New(keyspace.Options{Databases: 2, Shards: 2, Budget: budget, Clock: func() time.Time { return now }})
		store.SetEviction(0, []string{"noeviction", "allkeys-lru", "volatile-lfu"}[r.IntN(3)], 5, 10, 1)
		s, sweeper := command.NewSession(table, store, config.NewLive(config.Default())), store.NewTx()
		run := func(args [][]byte) {
			s.Run([][][]byte{args})
			reply := s.Reply.Take()
			length, _ := redcon.ReadNextRESP(reply)
			require.True(t, length > 0 && length == len(reply), "%q gave %.100q", args, reply)
		}
		for range 2000 {
			if r.IntN(8) == 0 {
				run(bytes.Fields([]byte(fuzzData[r.IntN(len(fuzzData))])))
			}
			run(fuzzCommand(r, commands[r.IntN(len(commands))]))
			now = now.Add(time.Duration(r.IntN(100)) * time.Millisecond)
			sweeper.Sweep(r.IntN(store.Shards))
		}
		run([][]byte{[]byte("DISCARD")})
		run([][]byte{[]byte("FLUSHALL")})
		s.Close()
		require.Zero(t, budget.Used())
	})
}
