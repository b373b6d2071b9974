package zsets

import (
	"github.com/bitloom/bitloom/internal/base/geohash"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A geoQuery is the arguments of GEOSEARCH or one of its relatives.
type geoQuery struct {
	set *zset.Set

	centre                      geohash.Point
	radius, width, height, unit float64
	fromMember, fromPoint       bool
	byRadius, byBox             bool

	direction int // 1 for the nearest first, -1 for the farthest, or 0 for no order
	count     int // or 0 for all
	any       bool

	withDistance, withHash, withPoint bool

	destination            keyspace.Key
	stores, storesDistance bool
}

// parse reads the arguments in Redis's order, which looks up the key and any member on the way.
func (q *geoQuery) parse(c *command.Call, form searchForm) (err error) {
	args, writes := &c.Args, c.Command.Flags&command.Write != 0
	if form == byOptions && writes {
		q.destination, q.stores = args.Key(), true
	}
	source := args.Key()
	c.CountSource(source)
	if q.set, err = lookUp(c, source); err != nil {
		return err
	}
	switch {
	case form == byPoint:
		q.centre = parsePoint(args)
		q.parseRadius(args)
	case form == byMember && q.set == none: // the member, the radius and the unit go unchecked
		_, _, _ = args.Bytes(), args.Bytes(), args.Bytes()
	case form == byMember:
		q.parseMember(args)
		q.parseRadius(args)
	}
	for args.More() {
		switch {
		case q.parseCommonOption(args):
		case form == byOptions && q.parseArea(args):
		case form == byOptions && writes && args.Word("STOREDIST"):
			q.storesDistance = true
		case form != byOptions && writes && args.Len() > 1 && args.Word("STORE"):
			q.destination, q.stores, q.storesDistance = args.Key(), true, false
		case form != byOptions && writes && args.Len() > 1 && args.Word("STOREDIST"):
			q.destination, q.stores, q.storesDistance = args.Key(), true, true
		default:
			args.Fail(command.ErrSyntax)
		}
	}
	args.Fail(q.check(form, args.All()[0]))
	return args.Err()
}

func (q *geoQuery) parseCommonOption(args *command.Args) bool {
	switch {
	case args.Word("WITHDIST"):
		q.withDistance = true
	case args.Word("WITHHASH"):
		q.withHash = true
	case args.Word("WITHCOORD"):
		q.withPoint = true
	case args.Word("ANY"):
		q.any = true
	case args.Word("ASC"):
		q.direction = 1
	case args.Word("DESC"):
		q.direction = -1
	case args.Len() > 1 && args.Word("COUNT"):
		if q.count = int(args.Int()); q.count < 1 {
			args.Fail(command.Error("ERR COUNT must be > 0"))
		}
	default:
		return false
	}
	return true
}

func (q *geoQuery) parseArea(args *command.Args) bool {
	switch {
	case args.Len() > 1 && !q.fromPoint && args.Word("FROMMEMBER"):
		q.parseMember(args)
	case args.Len() > 2 && !q.fromMember && args.Word("FROMLONLAT"):
		q.centre, q.fromPoint = parsePoint(args), true
	case args.Len() > 2 && !q.byBox && args.Word("BYRADIUS"):
		q.parseRadius(args)
	case args.Len() > 3 && !q.byRadius && args.Word("BYBOX"):
		q.parseBox(args)
	default:
		return false
	}
	return true
}

func (q *geoQuery) parseMember(args *command.Args) {
	centre, found := locate(q.set, args.Bytes())
	if !found && q.set != none {
		args.Fail(command.Error("ERR could not decode requested zset member"))
	}
	q.centre, q.fromMember = centre, true
}

func (q *geoQuery) parseRadius(args *command.Args) {
	if q.radius = syntax.Double(args, command.Error("ERR need numeric radius")); q.radius < 0 {
		args.Fail(command.Error("ERR radius cannot be negative"))
	}
	q.unit, q.byRadius = parseUnit(args), true
}

func (q *geoQuery) parseBox(args *command.Args) {
	q.width, q.height = syntax.Double(args, command.Error("ERR need numeric width")), syntax.Double(args, command.Error("ERR need numeric height"))
	if q.width < 0 || q.height < 0 {
		args.Fail(command.Error("ERR height or width cannot be negative"))
	}
	q.unit, q.byBox = parseUnit(args), true
}

// check finds options that are missing or do not go together. The name is the command's, as it was sent.
func (q *geoQuery) check(form searchForm, name []byte) error {
	const noDetails = " is not compatible with WITHDIST, WITHHASH and WITHCOORD options"
	switch {
	case q.stores && q.details() > 0 && form == byOptions:
		return command.Error("ERR GEOSEARCHSTORE" + noDetails)
	case q.stores && q.details() > 0:
		return command.Error("ERR STORE option in GEORADIUS" + noDetails)
	case form == byOptions && !q.fromMember && !q.fromPoint:
		return command.Errorf("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for %s", name)
	case form == byOptions && !q.byRadius && !q.byBox:
		return command.Errorf("ERR exactly one of BYRADIUS and BYBOX can be specified for %s", name)
	case q.any && q.count == 0:
		return command.Error("ERR the ANY argument requires COUNT argument")
	}
	return nil
}

// details counts what a reply says about each member.
func (q *geoQuery) details() (n int) {
	for _, with := range [...]bool{q.withDistance, q.withHash, q.withPoint} {
		if with {
			n++
		}
	}
	return n
}

func (q *geoQuery) area() geohash.Area {
	if q.byBox {
		return geohash.Rectangle(q.centre, q.width, q.height, q.unit)
	}
	return geohash.Circle(q.centre, q.radius, q.unit)
}
