package streams

import (
	"bytes"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/stream"
)

const errInvalidID command.Error = "ERR Invalid stream ID specified as stream command argument"

// parseID reads an ID whose sequence number may be left out.
func parseID(text []byte, defaultSeq uint64) (id stream.ID, ok bool) {
	const longest = 127
	millis, seq, hasSeq := bytes.Cut(text, []byte("-"))
	id.Seq = defaultSeq
	if id.Millis, ok = parseIDPart(millis); ok && hasSeq {
		id.Seq, ok = parseIDPart(seq)
	}
	return id, ok && len(text) <= longest
}

// parseIDPart allows what C's strtoull does before the digits, as Redis does.
func parseIDPart(text []byte) (n uint64, ok bool) {
	if len(text) > 0 && text[0] < '0' {
		text = bytes.TrimPrefix(bytes.TrimLeft(text, " \t\n\v\f\r"), []byte("+"))
	}
	n, err := strconv.ParseUint(string(text[:min(len(text), 128)]), 10, 64)
	return n, err == nil
}

func idFrom(a *command.Args, text []byte, defaultSeq uint64) stream.ID {
	id, ok := parseID(text, defaultSeq)
	if !ok {
		a.Fail(errInvalidID)
	}
	return id
}

func readID(a *command.Args) stream.ID { return idFrom(a, a.Bytes(), 0) }

// checkIDs comes before a command changes anything, so that each of the IDs then parses.
func checkIDs(a *command.Args, ids [][]byte) error {
	for _, text := range ids {
		idFrom(a, text, 0)
	}
	return a.Err()
}

// checkedID parses an ID that is known to be valid.
func checkedID(text []byte) stream.ID {
	id, _ := parseID(text, 0)
	return id
}

// idOrEnd also allows - and + for the least and the greatest ID.
func idOrEnd(a *command.Args, text []byte, defaultSeq uint64) stream.ID {
	switch string(text) {
	case "-":
		return stream.ID{}
	case "+":
		return stream.MaxID
	}
	return idFrom(a, text, defaultSeq)
}

// bound parses one end of a range. If it starts with a parenthesis, inwards steps past it.
func bound(a *command.Args, text []byte, defaultSeq uint64, inwards func(stream.ID) (stream.ID, bool), side string) stream.ID {
	if len(text) < 2 || text[0] != '(' {
		return idOrEnd(a, text, defaultSeq)
	}
	id, ok := inwards(idFrom(a, text[1:], defaultSeq))
	if !ok {
		a.Fail(command.Errorf("ERR invalid %s ID for the interval", side))
	}
	return id
}

func startOf(a *command.Args, text []byte) stream.ID {
	return bound(a, text, 0, stream.ID.Next, "start")
}

func rangeOf(a *command.Args, start, end []byte) stream.Range {
	return stream.Range{First: startOf(a, start), Last: bound(a, end, math.MaxUint64, stream.ID.Previous, "end")}
}

// option reads a word only if its operand follows.
func option(a *command.Args, word string) bool { return a.Len() > 1 && a.Word(word) }

// intOr reads an integer. Anything else is the error invalid.
func intOr(a *command.Args, invalid error) int64 {
	return a.IntIn(math.MinInt64, math.MaxInt64, invalid)
}

// notNegative reads an integer. One below zero is the error negative.
func notNegative(a *command.Args, negative error) int64 {
	n := a.Int()
	if n < 0 {
		a.Fail(negative)
	}
	return n
}

// orAll turns a count in which zero means no limit into a limit.
func orAll(count int64) int {
	if count <= 0 {
		return math.MaxInt
	}
	return int(count)
}

var policyWords = [...]string{stream.KeepRefs: "KEEPREF", stream.DeleteRefs: "DELREF", stream.OnlyAcked: "ACKED"}

// A policyOption may be given once.
type policyOption struct {
	policy stream.Policy
	given  bool
}

func (o *policyOption) read(a *command.Args) bool {
	for policy, word := range policyWords {
		if !o.given && a.Word(word) {
			o.policy, o.given = stream.Policy(policy), true
			return true
		}
	}
	return false
}

// countedIDs reads what follows IDS, without checking the IDs.
func countedIDs(a *command.Args, most int64, invalid, tooFew error) [][]byte {
	count := int(a.IntIn(1, most, invalid))
	if count > a.Len() {
		a.Fail(tooFew)
		return nil
	}
	ids := a.All()[len(a.All())-a.Len():][:count]
	for range count {
		a.Bytes()
	}
	return ids
}
