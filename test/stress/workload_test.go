//go:build linux

package stress

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// briefly is the longest that a key lives if it is to expire during a soak.
const briefly = 200 * time.Millisecond

// Each line of the workload is sent together, with ; between commands. {n} is a random number
// below n, {=} is the line's first such number again, {ttl} is brief, and {text} and {blob} are
// short and long values. In a script, _ is a space.
var workload = strings.Split(strings.TrimSpace(`
SET str:{200} {text}; APPEND str:{=} {text}; GETRANGE str:{=} 2 {50}; GETEX str:{200} EX 86400
SET blob:{400} {blob}; GET blob:{400}
SET blob:{400} {blob}; COPY blob:{=} blob:{400}x REPLACE; UNLINK blob:{400}x
SET brief:{100000} {text} PX {ttl}; INCR count:{50}; INCRBYFLOAT float:{20} 0.{99}
MSET str:{200} {text} str:{200} {text}; MGET str:{200} blob:{400}; PEXPIRE str:{200} {ttl}
BITFIELD sign:{100} SET u1 {31} 1 INCRBY u8 32 {9}; BM.STREAK sign:{=} {31}
SETBIT day:{8} {4000000} 1; BM.ADD day:{=} {4000000} {70000}; BM.REM day:{=} {70000}; BITCOUNT day:{8}; BITPOS day:{8} 1
SETRANGE day:{8} {500000} {blob}; BITOP OR day:{8} day:{8} day:{8}; GETBIT day:{8} {4000000}
BITOP XOR week:{2} day:{8} day:{8} day:{8}; BITCOUNT week:{=}; BM.RETENTION week:{2} day:{8} day:{8}; BM.FREQUENCY day:{8} day:{8}
SETRANGE wide:{3} {5000000} {blob}; BITOP OR wider wide:0 wide:1 wide:2; BM.COUNT AND wider wide:{3} wide:{3}
BM.SERIES 3 day:{8} day:{8} day:{8} WINDOW 2 FILTER day:{8}; BM.COHORTS 2 day:{8} day:{8} SPLIT 1 week:{2}; BM.FUNNEL 2 2 day:{8} wide:{3} WINDOW 1
PFADD hll:{20} {1000000} {1000000} {1000000}; PFCOUNT hll:{20} hll:{20}; PFMERGE hll:{20} hll:{20}
BF.MADD bloom:{10} {100000} {100000}; BF.EXISTS bloom:{10} {100000}
CF.ADDNX cuckoo:{10} {2000}; CF.DEL cuckoo:{=} {2000}; CF.COUNT cuckoo:{10} {2000}
CMS.INITBYDIM cms:{4} 500 4; CMS.INCRBY cms:{=} u{500} {9}; TOPK.RESERVE top:{=} 10; TOPK.ADD top:{=} u{500} u{20}
ID.ASSIGN ids:{4} user{2000} user{2000}; ID.NAMES ids:{4} {2000}; ID.MARK ids:{4} marked:{4} {2000} user{2000}; ID.FORGET ids:{4} user{2000}
HSET hash:{20} f{900} {text} f{9} {9}; HDEL hash:{=} f{900}; HPEXPIRE hash:{=} {ttl} FIELDS 1 f{9}; HGETALL hash:{20}
HSET session:{20} token {9} user 1; HPEXPIRE session:{=} {ttl} FIELDS 1 token
SADD set:{20} {900} m{900} m{900}; SPOP set:{20}; SUNIONSTORE set:{20} set:{20} set:{20}; SSCAN set:{20} 0
ZADD zset:{20} {999} m{900} {999} m{900}; ZINCRBY zset:{=} 1.5 m{900}; ZRANGE zset:{20} 0 {200}; ZUNIONSTORE zset:{20} 2 zset:{20} zset:{20} AGGREGATE MAX
RPUSH list:{20} {text} {text}; LTRIM list:{=} -500 -1; LMOVE list:{20} list:{20} LEFT RIGHT; SORT list:{20} ALPHA LIMIT 0 50 STORE list:{20}
LPUSH jobs:{2} {text}; ZADD due:{2} {999} m{900}
BLPOP jobs:{2} jobs:{2} 0.005; BZPOPMIN due:{2} 0.005
BLMOVE jobs:{2} jobs:{2} LEFT RIGHT 0.005
WATCH count:{50}; MULTI; INCR count:{=}; SETBIT day:{8} {4000000} 0; BITOP AND week:{2} day:{8} day:{8}; SPOP set:{20}; EXEC
EVAL redis.call('SET',KEYS[1],math.random(99),'PX',ARGV[1])_return_redis.call('SPOP',KEYS[2]) 2 brief:{100000} set:{20} {ttl}
EVAL return_cjson.encode(redis.call('LRANGE',KEYS[1],0,{1000000})) 1 list:{20}
PUBLISH news:{4} {text}; SCAN {1000}; RANDOMKEY; DUMP zset:{20}; MEMORY USAGE hash:{20}
SELECT 1; SET moved:{20} {text}; MOVE moved:{=} 2; SELECT 0
`), "\n")

var (
	placeholder = regexp.MustCompile(`\{[^}]+\}`)
	// foreseen errors come from keys that others have made or that have been evicted.
	foreseen = regexp.MustCompile(`^(CMS|TopK): key (already exists|does not exist)|^Not found|source and destination objects are the same`)
)

// work sends random lines of the workload over a connection of its own.
func work(addr string, random *rand.Rand, lines int) error {
	conn, err := harness.Dial(addr, harness.Protocols[random.IntN(2)])
	if err != nil {
		return err
	}
	defer conn.Close()
	for range lines {
		commands := fillIn(workload[random.IntN(len(workload))], random)
		replies, err := conn.Pipeline(commands...)
		for i, reply := range replies {
			for _, part := range append(reply.Elems, reply) {
				if part.Err() != nil && !foreseen.MatchString(part.Text) {
					err = errors.Join(err, fmt.Errorf("%.40q: %w", commands[i], part.Err()))
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fillIn(line string, random *rand.Rand) (commands [][]string) {
	first := ""
	choose := func(name string) string {
		switch name {
		case "{=}":
			return first
		case "{ttl}":
			return strconv.FormatInt(1+random.Int64N(briefly.Milliseconds()), 10)
		case "{text}":
			return mebibyte[random.IntN(16):][:1+random.IntN(100)]
		case "{blob}":
			return mebibyte[random.IntN(16):][:1+random.IntN(128*kib)]
		}
		limit, _ := strconv.Atoi(strings.Trim(name, "{}"))
		n := strconv.Itoa(random.IntN(limit))
		if first == "" {
			first = n
		}
		return n
	}
	for command := range strings.SplitSeq(line, ";") {
		args := strings.Fields(command)
		if args[0] == "EVAL" {
			args[1] = strings.ReplaceAll(args[1], "_", " ")
		}
		for i, arg := range args {
			args[i] = placeholder.ReplaceAllStringFunc(arg, choose)
		}
		commands = append(commands, args)
	}
	return commands
}
