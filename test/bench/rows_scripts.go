package main

import (
	"crypto/sha1"
	"fmt"
)

const (
	readScript = "return redis.call('get', KEYS[1])"
	// limitScript is a rate limiter of the usual kind.
	limitScript = `local count = redis.call('incr', KEYS[1])
if count == 1 then redis.call('expire', KEYS[1], ARGV[1]) end
return count <= tonumber(ARGV[2]) and 1 or 0`
	limitLibrary = "#!lua name=limits\nredis.register_function('limit', function(KEYS, ARGV)\n" + limitScript + "\nend)"
	writeScript  = "return redis.call('set', KEYS[1], ARGV[1])"
	// bloomScript adds to a Bloom filter by double hashing, and says whether the item was new.
	bloomScript = `local new = 0
for i = 0, 6 do
  if redis.call('setbit', KEYS[1], (ARGV[1] + i * ARGV[2]) % 10000000, 1) == 0 then new = 1 end
end
return new`
	// jobScript edits a job that is stored as JSON.
	jobScript = `local job = cjson.decode(ARGV[1])
job.attempts = job.attempts + 1
return redis.call('set', KEYS[1], cjson.encode(job))`
	// optionsScript takes its options as MessagePack, as BullMQ's scripts do.
	optionsScript = `local options = cmsgpack.unpack(ARGV[1])
return redis.call('incrby', KEYS[1], options.delay + options.attempts)`
	// loopScript does its work in Lua rather than in commands.
	loopScript = `local sum = 0
for i = 1, ARGV[1] do sum = sum + i % 7 end
return sum`
)

func scriptRows(s scale) (rows []row) {
	users := s.of(100_000)
	someone := func(p *pen) label { return user(p.own(users)) }
	for _, c := range []struct {
		name, source string
		args         func(*pen) []any
		racy         bool
	}{
		{"EVALSHA of a GET", readScript, func(p *pen) []any { return []any{someone(p)} }, false},
		{"EVALSHA of a SET", writeScript, func(p *pen) []any { return []any{someone(p), p.IntN(million)} }, false},
		{"EVALSHA of a rate limiter", limitScript, func(p *pen) []any { return []any{someone(p), 3600, 2} }, false},
		{"EVALSHA of 7 SETBITs", bloomScript, func(p *pen) []any { return []any{"filter", p.IntN(billion), p.IntN(billion)} }, true},
		{"EVALSHA that edits JSON", jobScript, func(p *pen) []any {
			return []any{someone(p), label{`{"name":"mail","attempts":`, p.IntN(10), `,"data":{"to":"a@example.com","ids":[1,2,3]}}`}}
		}, false},
		{"EVALSHA with MessagePack options", optionsScript, func(p *pen) []any {
			return []any{someone(p), "\x83\xa5delay\x64\xa8attempts\x03\xa4name\xa4mail"}
		}, false},
	} {
		name := fmt.Sprintf("%x", sha1.Sum([]byte(c.source)))
		j := job{speedup: 0.7, row: row{
			name: c.name,
			setup: []load{
				once("SCRIPT", "LOAD", c.source),
				{ops: users, depth: 1000, op: func(p *pen) { p.send("SET", user(p.index), 0) }},
			},
			work: load{ops: s.of(150_000), racy: c.racy, op: func(p *pen) {
				p.send(append([]any{"EVALSHA", name, 1}, c.args(p)...)...)
			}},
			check: []load{once("DBSIZE"), once("BITCOUNT", "filter")},
		}}
		deep := j.deep()
		j.work.ops = s.of(30_000)
		rows = append(rows, sharing(deep, j.as("no pipelining, 32 conn.", 32, 1, atLeast(j.speedup)))...)
	}
	fcall := job{speedup: 0.8, row: row{
		name:  "FCALL of a rate limiter",
		setup: []load{once("FUNCTION", "LOAD", "REPLACE", limitLibrary)},
		work:  load{ops: s.of(150_000), op: func(p *pen) { p.send("FCALL", "limit", 1, someone(p), 3600, 2) }},
		check: []load{once("DBSIZE")},
	}}
	return append(rows, fcall.deep(), row{name: "EVAL of a loop of 10,000 sums", work: once("EVAL", loopScript, 0, s.of(10_000)), measure: latency})
}
