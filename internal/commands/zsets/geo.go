package zsets

import (
	"math"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/base/geohash"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/types/zset"
)

func geoadd(c *command.Call) error {
	key, a := c.Args.Key(), addition{}
	for more := true; more; {
		more = a.parseCondition(&c.Args)
	}
	options := c.Args.All()[2 : len(c.Args.All())-c.Args.Len()]
	if c.Args.Len() == 0 || c.Args.Len()%3 != 0 || a.nx && a.xx {
		return command.ErrSyntax
	}
	entries := zset.Borrow(c.Args.Len() / 3)
	defer entries.Return()
	for c.Args.More() {
		entries.Items = append(entries.Items, zset.Entry{Score: parsePoint(&c.Args).Score(), Member: c.Args.Bytes()})
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	err := a.apply(c, key, entries.Items)
	if err == nil && a.added+a.changed > 0 && c.Tx.Journaling() {
		journalAsZadd(c, options, entries.Items)
	}
	return err
}

var (
	zaddName   = []byte("ZADD")
	argsPool   scratch.Slices[[]byte]
	digitsPool scratch.Slices[byte]
)

// journalAsZadd spares other servers the coordinates, which they do not all read alike.
func journalAsZadd(c *command.Call, options [][]byte, entries []zset.Entry) {
	const mostDigits = 17
	args, digits := argsPool.Borrow(2+len(options)+2*len(entries)), digitsPool.Borrow(mostDigits*len(entries))
	defer args.Return()
	defer digits.Return()
	args.Items = append(append(args.Items, zaddName, c.Args.All()[1]), options...)
	for _, e := range entries {
		start := len(digits.Items)
		digits.Items = strconv.AppendInt(digits.Items, int64(e.Score), 10)
		args.Items = append(args.Items, digits.Items[start:], e.Member)
	}
	c.Tx.Journal(args.Items...)
}

func parsePoint(args *command.Args) geohash.Point {
	p := geohash.Point{Longitude: syntax.Double(args, command.ErrNotFloat), Latitude: syntax.Double(args, command.ErrNotFloat)}
	if !p.Valid() {
		args.Fail(command.Errorf("ERR invalid longitude,latitude pair %s,%s", sixDecimals(p.Longitude), sixDecimals(p.Latitude)))
	}
	return p
}

// sixDecimals is C's %f.
func sixDecimals(x float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'f', 6, 64), "+"))
}

// parseUnit returns the metres in a unit.
func parseUnit(args *command.Args) float64 {
	switch {
	case args.Word("M"):
	case args.Word("KM"):
		return 1000
	case args.Word("FT"):
		return 0.3048
	case args.Word("MI"):
		return 1609.34
	default:
		args.Fail(command.Error("ERR unsupported unit provided. please use M, KM, FT, MI"))
	}
	return 1
}

func locate(set *zset.Set, member []byte) (p geohash.Point, found bool) {
	score, found := set.Score(member)
	return geohash.FromScore(score), found
}

func geopos(c *command.Call) error { return describePlaces(c, replyPoint, c.Reply.NullArray) }

func geohashes(c *command.Call) error {
	return describePlaces(c, func(c *command.Call, p geohash.Point) { c.Reply.Bulk(p.AppendText(make([]byte, 0, 16))) }, c.Reply.Null)
}

// describePlaces gives one answer about each of the members after the key.
func describePlaces(c *command.Call, describe func(*command.Call, geohash.Point), missing func()) error {
	set, err := lookUp(c, c.Args.Key())
	if err != nil {
		return err
	}
	c.Reply.Array(c.Args.Len())
	for _, member := range c.Args.Rest() {
		if p, found := locate(set, member); found {
			describe(c, p)
		} else {
			missing()
		}
	}
	return nil
}

func replyPoint(c *command.Call, p geohash.Point) {
	c.Reply.Array(2)
	c.Reply.Double(p.Longitude)
	c.Reply.Double(p.Latitude)
}

func geodist(c *command.Call) error {
	key, first, second, unit := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes(), 1.0
	if c.Args.Len() == 1 {
		unit = parseUnit(&c.Args)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	set, err := lookUp(c, key)
	if err != nil {
		return err
	}
	from, foundFirst := locate(set, first)
	to, foundSecond := locate(set, second)
	if foundFirst && foundSecond {
		replyDistance(c, from, to, geohash.Estimate(from, to), unit)
	} else {
		c.Reply.Null()
	}
	return nil
}

// replyDistance writes a distance with four decimals. Its estimate nearly always rounds to the same ones.
func replyDistance(c *command.Call, from, to geohash.Point, estimate, unit float64) {
	const scale = 10_000
	scaled := estimate / unit * scale
	if geohash.TooClose(scaled, math.Floor(scaled)+0.5) {
		scaled = geohash.Distance(from, to) / unit * scale
	}
	n := int64(math.RoundToEven(scaled))
	text := strconv.AppendInt(make([]byte, 0, 24), n/scale, 10)
	point := len(text)
	text = strconv.AppendInt(text, scale+n%scale, 10) // the leading 1 keeps the zeros, and gives way to the point
	text[point] = '.'
	c.Reply.Bulk(text)
}
