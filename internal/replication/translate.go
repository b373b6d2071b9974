package replication

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
)

// A rule is for a write that some replicas lack, or would give another result.
type rule struct {
	always features
	// sometimes, if set, adds what depends on the arguments.
	sometimes func(args [][]byte) features
	// ambiguous, if set, reports whether servers may differ on the result, as over the order of ties.
	ambiguous func(*command.Call) bool
	// standard relays what the command has done without extensions.
	standard handler
}

var rules = map[string]rule{
	"bm.add":    {always: extensions, standard: asBitField("1")},
	"bm.rem":    {always: extensions, standard: asBitField("0")},
	"bm.store":  {always: extensions, standard: restating(1)},
	"bm.import": {always: extensions, standard: restating(1)},
	"bitop":     {sometimes: newBitOp, standard: restating(2)},
	"msetex":    {always: extensions, standard: restatePairs},
	"restore":   {sometimes: payloadFeatures, standard: restating(1)},
	"sort":      {ambiguous: sortStores, standard: restateSorted},
	"id.assign": {always: dictionaries},

	// These come only from a primary, and are passed on as they came.
	"bitconvert": {always: extensions}, "bitroarop": {always: extensions},

	"zadd": respelling(2), "zincrby": respelling(2), "zremrangebyscore": respelling(1),
	"zunionstore": {sometimes: unusualOptions, ambiguous: orderMatters, standard: restating(1)},
	"zinterstore": {sometimes: unusualOptions, ambiguous: orderMatters, standard: restating(1)},
	"zrangestore": {sometimes: unusualOptions, standard: restating(1)},

	"hexpire": {always: fieldExpiry}, "hexpireat": {always: fieldExpiry}, "hsetex": {always: fieldExpiry},
	"hpexpire": {always: fieldExpiry}, "hpexpireat": {always: fieldExpiry}, "hgetex": {always: fieldExpiry},
	"hpersist": {always: fieldExpiry},

	"bf.merge": {always: redisBloom | extensions, standard: restating(1)},
	// RedisBloom would throw its own dice.
	"topk.add":    {always: redisBloom | extensions, standard: restating(1)},
	"topk.incrby": {always: redisBloom | extensions, standard: restating(1)},
}

func ruleFor(c *command.Command) (r rule, found bool) {
	if r, found = rules[c.Name]; found {
		return r, true
	}
	module, _, _ := strings.Cut(c.Name, ".")
	return rule{always: redisBloom}, c.Flags&command.Write != 0 && slices.Contains([]string{"bf", "cf", "cms", "topk"}, module)
}

// Adapt returns the families with the handlers that replicas concern wrapped: messages are passed
// on, and a write that a replica lacks is journalled as standard commands or refused.
func (n *Node) Adapt(families []command.Family) []command.Family { return n.adapt(families, true) }

// adapt takes a write for ambiguous only if it comes from a Bitloom. What a Redis primary has
// sent is what it would send to any replica, and so may be passed on.
func (n *Node) adapt(families []command.Family, fromBitloom bool) []command.Family {
	return wrapped(families, func(c *command.Command) handler {
		if r, found := ruleFor(c); found {
			r.ambiguous = either(fromBitloom, r.ambiguous, nil)
			return n.under(r, c.Run)
		} else if c.Name == "publish" || c.Name == "spublish" {
			return relayed([]byte(c.Name), c.Run)
		}
		return c.Run
	})
}

// wrapped returns a copy of the families in which each command has the handler that wrap gives it.
func wrapped(families []command.Family, wrap func(*command.Command) handler) []command.Family {
	families = slices.Clone(families)
	for i := range families {
		commands := slices.Clone(families[i].Commands)
		for j := range commands {
			commands[j].Run = wrap(&commands[j])
		}
		families[i].Commands = commands
	}
	return families
}

type handler = func(*command.Call) error

func relayed(name []byte, publish handler) handler {
	return func(c *command.Call) error {
		c.Tx.Relay(name, c.Args.All()[1], c.Args.All()[2])
		return publish(c)
	}
}

func (n *Node) under(r rule, run handler) handler {
	return func(c *command.Call) error {
		leading := n.backlog.Leading()
		if !leading && !c.Replaying() {
			return run(c)
		}
		needed := r.always
		if r.sometimes != nil {
			needed |= r.sometimes(c.Args.All())
		}
		if r.ambiguous != nil && r.ambiguous(c) {
			needed |= extensions
		}
		lacked := either(leading, needed&features(n.dialect.avoided.Load()), 0)
		if lacked&^extensions != 0 {
			return command.Errorf("ERR A replica that is not Bitloom is attached, and cannot be sent %s", lacked&^extensions)
		}
		if n.dialect.use(needed &^ lacked); lacked == 0 {
			return run(c)
		}
		return c.Tx.Restate(func() error { return run(c) }, func() error { return r.standard(c) })
	}
}

func newBitOp(args [][]byte) features {
	isOld := slices.ContainsFunc([]string{"AND", "OR", "XOR", "NOT"}, func(op string) bool { return command.IsWord(args[1], op) })
	return either(isOld, 0, extensions)
}

// unusualOptions finds AGGREGATE COUNT and odd scores. It may take a key's name for one, which does no harm.
func unusualOptions(args [][]byte) features {
	return either(slices.ContainsFunc(args, func(arg []byte) bool { return command.IsWord(arg, "COUNT") || isOdd(arg) }), extensions, 0)
}

// orderMatters reports whether a union or intersection has options or more than two sources. Servers
// take the sources in different orders, which changes how sums round and what zero times infinity gives.
func orderMatters(c *command.Call) bool {
	const withTwoSources = 5
	return len(c.Args.All()) > withTwoSources
}

// sortStores is true of every form with STORE: servers differ on ties, on the spelling of numbers
// and on zero bytes, and all of that depends on the data.
func sortStores(c *command.Call) bool { return len(keysOf(c)) > 1 }

func restateSorted(c *command.Call) error { return restate(c, keysOf(c)[1]) }

func keysOf(c *command.Call) [][]byte {
	keys, _ := c.Command.KeysIn(c.Args.All()) // the dispatcher has checked the number of arguments
	return keys
}

func payloadFeatures(args [][]byte) features {
	d := rdb.DemandsOf(args[3])
	return either(d.Newer, extensions, 0) | either(d.Dict, dictionaries, 0) | either(d.FieldExpiry, fieldExpiry, 0) | either(d.Bloom, redisBloom, 0)
}

// fieldsPerCommand keeps a BITFIELD short, since each of its offsets takes four arguments.
const fieldsPerCommand = 1024

func asBitField(bit string) handler {
	set, width, value := []byte("SET"), []byte("u1"), []byte(bit)
	fieldLen := len(resp.AppendCommand(nil, set, width, []byte("4294967295"), value))
	return func(c *command.Call) error {
		name, offsets := c.Args.All()[1], c.Args.All()[2:]
		if err := c.Tx.Hold(len(offsets) * fieldLen); err != nil {
			return err
		}
		bits, _ := c.Tx.Bitmap(c.Tx.Store().Key(name))
		relay := func() {
			args := [][]byte{[]byte("BITFIELD"), name}
			for some := range slices.Chunk(offsets, fieldsPerCommand) {
				args = args[:2]
				for _, offset := range some {
					if at, _ := resp.ParseInt(offset); at/8 < int64(bits.Len()) { // BITFIELD would grow the string
						args = append(args, set, width, offset, value)
					}
				}
				c.Tx.Relay(args...)
			}
		}
		if len(offsets) > fieldsPerCommand {
			c.Tx.Atomically(relay)
		} else {
			relay()
		}
		return nil
	}
}

func restating(keyAt int) handler {
	return func(c *command.Call) error { return restate(c, c.Args.All()[keyAt]) }
}

func restatePairs(c *command.Call) (err error) {
	count, _ := resp.ParseInt(c.Args.All()[1])
	c.Tx.Atomically(func() {
		for pair := range slices.Chunk(c.Args.All()[2:][:2*count], 2) {
			err = cmp.Or(err, restate(c, pair[0]))
		}
	})
	return err
}

// restate relays what a key now holds.
func restate(c *command.Call, name []byte) error {
	item, found := c.Tx.Examine(c.Tx.Store().Key(name))
	if !found {
		c.Tx.Relay([]byte("DEL"), name)
		return nil
	}
	payload := heldBuffer{call: c}
	if err := rdb.WritePayload(&payload, item); err != nil {
		return err
	}
	c.Tx.Relay([]byte("RESTORE"), name, strconv.AppendInt(nil, item.Expiry, 10), payload.bytes, []byte("REPLACE"), []byte("ABSTTL"))
	return nil
}

// A heldBuffer asks for its memory as it grows, and for that of one copy.
type heldBuffer struct {
	call  *command.Call
	bytes []byte
}

func (b *heldBuffer) Write(p []byte) (int, error) {
	if err := b.call.Tx.Hold((len(b.bytes) + len(p)) * 5 / 2); err != nil {
		return 0, err
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}
