//go:build redis || redisbloom

package differential

import (
	"strings"
	"testing"
)

var (
	userRules = strings.Fields(`on on on off nopass >p >p >q resetpass reset clearselectors skip-sanitize-payload sanitize-payload
		#148de9c5a7a44d19e56cd9ae1a554bf67847afb0c58f6e12fa29ac7ddfca9940`)
	selectorRules = strings.Fields(`allkeys resetkeys resetkeys ~* ~k0 ~k[0-2] %R~k? %W~k? %rw~k3 %W~k1 %R~k1 %R~k* ~
		allchannels resetchannels &* &c0 &c* &c[12]
		allcommands +@all +@all +@ALL nocommands +@read +@write -@write -@read +@string -@string +@set -@fast +@slow -@dangerous
		+@keyspace +@pubsub +@transaction +@connection -@stream +get -get +SET -set +mget +del +xadd -xgroup|create +publish
		+object -object +object|refcount -object|refcount +client|getname -client +echo|a +echo|B -echo +echo +get|k1`)
	badRules = strings.Fields(`nosuch +nosuch -@nosuch +get| -get|k1 +object|nosuch +object|freq|k %~k %X~k %RR~k ( ) (on) +`)
)

func (d *duel) rules() (rules []string) {
	selectorRule := func() string { return pick(d, selectorRules...) }
	for range d.between(0, 5) {
		switch n := d.IntN(40); {
		case n == 0:
			rules = append(rules, pick(d, badRules...))
		case n < 3:
			rules = append(rules, "("+strings.Join(d.repeat(0, 4, selectorRule), " ")+")")
		case n < 5:
			rules = join(rules, command{"("}, d.repeat(0, 4, selectorRule), command{")"})
		case n < 12:
			rules = append(rules, pick(d, userRules...))
		default:
			rules = append(rules, selectorRule())
		}
	}
	return rules
}

func (d *duel) guarded() command {
	a, b, channel := "k"+itoa(d.IntN(5)), "k"+itoa(d.IntN(5)), "c"+itoa(d.IntN(4))
	return pick(d, command{"GET", a}, command{"SET", a, "1"}, command{"SET", a, "2", "GET"}, command{"MGET", a, b},
		command{"INCR", a}, command{"DEL", a, b}, command{"EXISTS", a}, command{"COPY", a, b}, command{"RENAME", a, b},
		command{"BITOP", "OR", a, b}, command{"BITFIELD", a, "GET", "u8", "0"}, command{"SCARD", a}, command{"DBSIZE"},
		command{"SORT", "k9", pick(d, "BY", "GET"), pick(d, "k*", "plain")}, command{"OBJECT", "REFCOUNT", "k9"},
		command{"ECHO", pick(d, "a", "b", "c")}, command{"CLIENT", "GETNAME"}, command{"ACL", "WHOAMI"},
		command{"PUBLISH", channel, "m"}, command{"SPUBLISH", channel, "m"})
}

// logIn sends AUTH by itself, because Redis leaves out its error behind other replies.
func (s *session) logIn(name, password string) {
	s.flush()
	s.ask("AUTH", name, password)
}

// No rule fails that holds a password, because Bitloom would not repeat it in the error.
func TestUsersAndTheirRulesAgree(t *testing.T) {
	var round *duel
	play(t, 500, func(d *duel) {
		if round != d {
			round = d
			d.ask("ACL", "DELUSER", "u0", "u1")
		}
		name := "u" + itoa(d.IntN(2))
		switch d.IntN(10) {
		case 0, 1, 2:
			d.other.flush()
			d.send(join(command{"ACL", "SETUSER", name}, d.rules())...)
			d.send("ACL", "GETUSER", name)
			d.ask("ACL", "LIST")
		case 3:
			d.send(join(command{"ACL", "DRYRUN", name}, d.guarded())...)
			d.ask("ACL", "DRYRUN", name, pick(d, "SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE"), "c0", pick(d, "c1", "c*", "c[12]"))
		case 4:
			d.other.logIn(name, pick(d, "p", "q"))
		case 5:
			d.other.send("RESET")
			d.other.logIn(name, "p")
			d.other.send("MULTI")
			d.other.send(d.guarded()...)
			d.other.ask(d.guarded()...)
			// Only commands and channels are taken away: at EXEC, Redis 8.8 does not check keys again.
			d.ask("ACL", "SETUSER", name, "clearselectors", "allkeys", pick(d, "-@write", "-@read", "-echo", "resetchannels", "+get"))
			d.other.send("EXEC")
		default:
			d.other.send(d.guarded()...)
		}
	})
}
