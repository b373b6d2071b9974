package segments

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// timelineKeys places `numkeys key [key ...]` at an argument, and the keys of the options after it.
func timelineKeys(numkeysAt int) command.Keys {
	return command.Keys{First: numkeysAt + 1, Step: 1, Counted: true, More: optionKeys}
}

// optionKeys returns the keys of the next option that has any. No other option's
// value can be one of these words, so it need not know the others.
func optionKeys(args [][]byte, at int) command.KeyRange {
	for ; at+1 < len(args); at++ {
		switch {
		case command.IsWord(args[at], "FILTER"):
			return command.KeyRange{From: at + 1, To: at + 2}
		case command.IsWord(args[at], "FROM"), command.IsWord(args[at], "SPLIT"):
			count, _ := resp.ParseInt(args[at+1])
			return command.KeyRange{From: at + 2, To: at + 2 + int(min(max(count, 0), int64(len(args))))}
		}
	}
	return command.KeyRange{}
}

// A request is the arguments of a question over time.
type request struct {
	keys                      []keyspace.Key
	days, from, filter, split keyList
	by                        []int
	window, follow            int
	orLater                   bool
}

// A keyList is some neighbours among a request's keys.
type keyList struct{ first, count int }

func (l keyList) in(clones []*bitmap.Bitmap) []*bitmap.Bitmap {
	if l.count == 0 {
		return nil
	}
	return clones[l.first:][:l.count]
}

// parseRequest reads up to mostKeys keys, and then FILTER, SPLIT and the other options named.
func parseRequest(args *command.Args, mostKeys int, options ...string) (*request, error) {
	r := &request{follow: math.MaxInt}
	r.days = r.countedKeys(args, "numkeys", mostKeys)
	options = append(options, "FILTER", "SPLIT")
	var given []string
	for args.More() {
		word := args.Bytes()
		i := slices.IndexFunc(options, func(option string) bool { return command.IsWord(word, option) })
		switch {
		case i < 0:
			return nil, command.Errorf("ERR unknown option '%s': after numkeys keys, this command takes %s", command.Excerpt(word), strings.Join(options, ", "))
		case slices.Contains(given, options[i]):
			return nil, command.Errorf("ERR %s is given twice", options[i])
		}
		given = append(given, options[i])
		r.readOption(args, options[i])
	}
	return r, args.Err()
}

func (r *request) readOption(args *command.Args, option string) {
	if args.Len() == 0 && option != "ORLATER" {
		args.Fail(command.Errorf("ERR %s needs a value", option))
		return
	}
	switch option {
	case "FILTER":
		r.filter = r.readKeys(args, 1)
	case "SPLIT":
		r.split = r.countedKeys(args, "SPLIT's numkeys", maxKeys)
	case "FROM":
		if r.from = r.countedKeys(args, "FROM's numkeys", maxKeys); r.from.count != r.days.count {
			args.Fail(command.Errorf("ERR FROM needs %d keys, one for each of the others", r.days.count))
		}
	case "BY":
		r.by = parseLengths(args)
	case "WINDOW":
		if r.window = math.MaxInt; !args.Word("ALL") {
			r.window = int(args.IntIn(1, math.MaxInt, command.Error("ERR WINDOW must be a positive integer or ALL")))
		}
	case "FOLLOW":
		r.follow = int(args.IntIn(0, math.MaxInt, command.Error("ERR FOLLOW must be an integer that is not negative")))
	case "ORLATER":
		r.orLater = true
	}
}

func (r *request) countedKeys(args *command.Args, name string, most int) keyList {
	count, ok := resp.ParseInt(args.Bytes())
	switch {
	case !ok || count < 1 || count > int64(most):
		args.Fail(command.Errorf("ERR %s must be an integer from 1 to %d", name, most))
	case count > int64(args.Len()):
		args.Fail(command.Errorf("ERR %s is %d, but only %d arguments follow it", name, count, args.Len()))
	default:
		return r.readKeys(args, int(count))
	}
	return keyList{}
}

func (r *request) readKeys(args *command.Args, count int) keyList {
	list := keyList{len(r.keys), count}
	r.keys = appendKeys(r.keys, args, count)
	return list
}

func parseLengths(args *command.Args) (lengths []int) {
	for text := range bytes.SplitSeq(args.Bytes(), []byte(",")) {
		length, ok := resp.ParseInt(text)
		if !ok || length < 1 || len(lengths) == maxKeys {
			args.Fail(command.Errorf("ERR BY must be up to %d positive integers with commas between them, such as 7 or 31,28,31", maxKeys))
			return nil
		}
		lengths = append(lengths, int(length))
	}
	return lengths
}
