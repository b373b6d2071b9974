package verify

import (
	"fmt"
	"slices"
	"strconv"
)

// listMembers lists with a scan whose reply has so many items for each member.
func listMembers(scan string, stride int, a *aspect) lister {
	return func(s *server, key string, cursor uint64, found func(uint64, ...place)) {
		s.ask(func(reply any) {
			var places []place
			for entry := range slices.Chunk(items(at(reply, 1)), stride) {
				places = append(places, place{aspect: a, member: text(entry[0])})
			}
			next, _ := strconv.ParseUint(text(at(reply, 0)), 10, 64)
			found(next, places...)
		}, scan, key, cursor, "COUNT", pageLen)
	}
}

// askMembers ends a command with the members, and visits what it says of each that is not null.
func askMembers(s *server, pieces []*piece, visit func(i int, item any), args ...any) {
	for _, p := range pieces {
		args = append(args, p.member)
	}
	s.ask(func(reply any) {
		for i := range pieces {
			if item := at(reply, i); item != nil {
				visit(i, item)
			}
		}
	}, args...)
}

func calledMember(noun string) func(place) string {
	return func(p place) string { return fmt.Sprintf("%s %.100q", noun, p.member) }
}

var hashField = &aspect{name: calledMember("field"), read: func(s *server, pieces []*piece, facts []fact) {
	key := pieces[0].key.name
	askMembers(s, pieces, func(i int, value any) { facts[i].value = digest(text(value)) }, "HMGET", key)
	if s.fieldExpiry {
		askMembers(s, pieces, func(i int, expiry any) { facts[i].expiry = max(number(expiry), 0) },
			"HPEXPIRETIME", key, "FIELDS", len(pieces))
	}
}}

var setMember = &aspect{name: calledMember("member"), read: func(s *server, pieces []*piece, facts []fact) {
	askMembers(s, pieces, func(i int, held any) {
		if number(held) == 1 {
			facts[i].value = "held"
		}
	}, "SMISMEMBER", pieces[0].key.name)
}}

var scoredMember = &aspect{name: calledMember("member"), read: func(s *server, pieces []*piece, facts []fact) {
	askMembers(s, pieces, func(i int, score any) {
		// Versions spell one score in different ways, and not every encoding keeps the sign of zero.
		facts[i].value = text(score)
		if x, err := strconv.ParseFloat(text(score), 64); err == nil {
			facts[i].value = strconv.FormatFloat(x+0, 'g', -1, 64)
		}
	}, "ZMSCORE", pieces[0].key.name)
}}
