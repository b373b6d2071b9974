//go:build redis || redisbloom

package differential

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func init() { looseRules["FUNCTION"] = sameLibraries }

// sameLibraries allows for the order of Redis's hash tables: that of libraries, of functions, and of the names that an error could blame.
func sameLibraries(ours, theirs harness.Reply) bool {
	const taken, unknown = " already exists", "ERR Unknown option given: "
	if len(ours.Text) > len(unknown)+40 && strings.HasPrefix(ours.Text, unknown) { // Bitloom quotes only the start of a library
		return strings.HasPrefix(theirs.Text, strings.TrimSpace(ours.Text))
	}
	if strings.HasSuffix(ours.Text, taken) && strings.HasSuffix(theirs.Text, taken) && !strings.Contains(theirs.Text, "'") {
		return strings.Fields(ours.Text)[1] == strings.Fields(theirs.Text)[1]
	}
	return slices.Equal(listed(ours), listed(theirs)) && len(ours.Elems) > 0
}

func listed(libraries harness.Reply) (described []string) {
	for _, library := range libraries.Elems {
		if len(library.Elems) < 6 {
			return []string{libraries.Raw}
		}
		functions := library.Elems[5]
		described = append(described, strings.Replace(library.Raw, functions.Raw, functions.Unordered(), 1))
	}
	return sorted(described)
}

func TestFunctionsAgree(t *testing.T) {
	var begun *duel
	play(t, 200, func(d *duel) {
		if begun != d {
			begun = d
			d.send("FUNCTION", "FLUSH")
		}
		switch d.IntN(12) {
		case 0, 1, 2:
			d.try(join([]string{"FUNCTION", "LOAD"}, d.maybe(d.option("REPLACE")), []string{d.luaLibrary()})...)
		case 3:
			d.try(pick(d, command{"FUNCTION", "DELETE", d.libraryName()}, command{"FUNCTION", "STATS"}, command{"FUNCTION", "KILL"})...)
		case 4:
			d.try(join([]string{"FUNCTION", "LIST"}, d.maybe(d.option("WITHCODE")), d.maybe("LIBRARYNAME", pick(d, "*", "LIB?", "l*[12]", "x")))...)
		case 5: // each server restores what either has dumped
			payload := d.askOne(pick(d, d.ours, d.theirs), "FUNCTION", "DUMP").Text
			d.send(pick(d, command{"FUNCTION", "FLUSH"}, command{"FUNCTION", "DELETE", d.libraryName()}, command{"FUNCTION", "LOAD", "REPLACE", d.luaLibrary()})...)
			d.try(join([]string{"FUNCTION", "RESTORE", payload}, d.maybe(d.option("FLUSH", "APPEND", "REPLACE")))...)
		case 6:
			d.send("MULTI")
			d.send("FUNCTION", "LOAD", "REPLACE", d.luaLibrary())
			d.send("FCALL", d.functionName(), "1", d.key(), "1")
			d.send("EXEC")
		default:
			d.try(pick(d, "FCALL", "FCALL", "FCALL_RO"), d.functionName(), "1", d.key(), itoa(d.IntN(100)))
		}
	})
}

func (d *duel) libraryName() string  { return pick(d, "lib1", "lib2", "Lib1") }
func (d *duel) functionName() string { return pick(d, "f", "F") + itoa(d.IntN(6)) }

func (d *duel) luaLibrary() string {
	first := d.IntN(6)
	return "#!lua name=" + d.libraryName() + "\nlocal calls, seen = 0, {}\n" + strings.Join(d.repeat(0, 3, func() string {
		first++
		name := pick(d, "f", "F") + itoa(first%6)
		callback := "function(keys, args) if not (keys[1] and args[1]) then return {#keys, #args} end " + pick(d,
			"calls = calls + 1 return calls",
			"seen[#seen + 1] = args return seen",
			"return redis.call('setbit', keys[1], args[1], 1)",
			"return redis.pcall('incrby', keys[1], args[1])",
			"redis.setresp(3) return redis.call('get', keys[1])",
			"return cjson.encode{key = keys[1], value = args[1], calls = calls}",
			"error('no ' .. #args[1])",
			"return redis.error_reply('MINE bad')",
		) + " end"
		if d.oneIn(2) {
			return fmt.Sprintf("redis.register_function('%s', %s)", name, callback)
		}
		flags := d.repeat(0, 2, func() string { return pick(d, "'no-writes'", "'allow-oom'", "'no-cluster'", "'allow-cross-slot-keys'") })
		return fmt.Sprintf("redis.register_function{function_name = '%s', callback = %s, flags = {%s}, description = %s}",
			name, callback, strings.Join(flags, ", "), pick(d, "nil", "''", "'Counts.'"))
	}), "\n")
}
