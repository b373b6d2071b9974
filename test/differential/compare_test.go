//go:build redis || redisbloom

package differential

import "github.com/bitloom/bitloom/test/harness"

// looseRules holds the commands whose replies may agree without being the same bytes.
var looseRules = map[string]func(ours, theirs harness.Reply) bool{
	"KEYS":        sameInAnyOrder,
	"TTL":         sameButForClock(1, false),
	"PTTL":        sameButForClock(1000, false),
	"EXPIRETIME":  sameButForClock(1, true),
	"PEXPIRETIME": sameButForClock(1000, true),
}

func (s *session) compare(args command, ours, theirs harness.Reply) {
	queued := s.queued
	switch {
	case theirs.Raw == "+QUEUED\r\n":
		s.queued = append(s.queued, args)
	case args[0] == "EXEC", args[0] == "DISCARD":
		s.queued = nil
	}
	if ours.Raw == theirs.Raw {
		return
	}
	if args[0] == "EXEC" && sameShape(ours, theirs) {
		for i, args := range queued {
			s.compare(args, ours.Elems[i], theirs.Elems[i])
		}
		return
	}
	if rule := looseRules[args[0]]; rule == nil || !rule(ours, theirs) {
		s.duel.disagree(args, ours.Raw, theirs.Raw)
	}
}

func (d *duel) disagree(args command, ours, theirs string) {
	at := 0
	for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
		at++
	}
	from := max(0, at-60)
	d.fail("the replies to %+.48q differ at byte %d; from byte %d:\nBitloom: %+.200q\nRedis:   %+.200q",
		args[:min(len(args), 20)], at, from, ours[from:], theirs[from:])
}

func sameShape(ours, theirs harness.Reply) bool {
	return ours.Kind() == theirs.Kind() && len(ours.Elems) == len(theirs.Elems) && len(ours.Elems) > 0
}

func sameInAnyOrder(ours, theirs harness.Reply) bool { return ours.Unordered() == theirs.Unordered() }

// sameButForClock lets times differ by a minute, as the servers run a command at different moments.
// Deadlines from farOff on were given as such, owe nothing to the clock and get no slack.
func sameButForClock(perSecond int64, absolute bool) func(ours, theirs harness.Reply) bool {
	return func(ours, theirs harness.Reply) bool {
		a, errA := ours.Int()
		b, errB := theirs.Int()
		if errA != nil || errB != nil || a < 0 || b < 0 || absolute && b >= farOff*perSecond {
			return false
		}
		return max(a-b, b-a) <= 60*perSecond
	}
}
