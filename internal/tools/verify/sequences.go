package verify

import "fmt"

// spanLen is the elements in a piece of a list or dictionary.
const spanLen = 128

// listSequence lists a value whose elements are numbered. span spells the command that reads a piece.
func listSequence(count string, span func(key string, first int64) []any) lister {
	size := length(count)
	elements := &aspect{
		weight: 15,
		name: func(p place) string {
			return fmt.Sprintf("the value within elements %d to %d", p.first, p.first+spanLen-1)
		},
		read: oneByOne(func(s *server, p *piece, f *fact) {
			s.ask(func(reply any) { f.value = digestAll(items(reply)) }, span(p.key.name, p.first)...)
		}),
	}
	return func(s *server, key string, cursor uint64, found func(uint64, ...place)) {
		s.ask(func(reply any) {
			places, first := []place{{aspect: size}}, int64(cursor)
			for ; first < number(reply) && len(places) < pageLen; first += spanLen {
				places = append(places, place{aspect: elements, first: first})
			}
			if first >= number(reply) {
				first = 0
			}
			found(uint64(first), places...)
		}, count, key)
	}
}

func askElements(key string, first int64) []any {
	return []any{"LRANGE", key, first, first + spanLen - 1}
}

func askIDs(key string, first int64) []any {
	args := []any{"ID.NAMES", key}
	for i := range int64(spanLen) {
		args = append(args, first+i)
	}
	return args
}
