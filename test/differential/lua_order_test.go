//go:build redis || redisbloom

package differential

import (
	"fmt"
	"strings"
	"testing"
)

// The script stops Redis's collector, which now and then makes a cleared field forget its node.
func TestFieldsComeInTheSameOrder(t *testing.T) {
	const prelude = `collectgarbage('stop')
		local t, log, nothing = {}, {}, nil
		local function show()
			local keys = {}
			for k in pairs(t) do keys[#keys + 1] = tostring(k) end
			log[#log + 1] = {cjson.encode(t), cmsgpack.pack(t), table.concat(keys, ' '), (next(t))}
		end
		`
	play(t, 60, func(d *duel) {
		names := d.repeat(2, pick(d, 5, 12, 80), d.fieldName)
		steps := d.repeat(1, 30, func() string { return d.luaFieldStep(names) })
		d.send("EVAL", prelude+strings.Join(steps, "\n")+" show() collectgarbage('restart') return log", "0")
	})
}

func (d *duel) fieldName() string {
	return pick(d, "user", "plan", "id", "name", "ts", "event", "k"+itoa(d.IntN(1000)), "field_"+itoa(d.IntN(100)),
		"a"+itoa(d.IntN(10))+strings.Repeat("long", 14)+itoa(d.IntN(10)))
}

func (d *duel) luaFieldStep(names []string) string {
	name := func() string { return pick(d, names...) }
	value := func() string { return pick(d, "1", "'x'", "false", "{}", "#log", "nil", "nothing") }
	// fields spells some of the names, each once.
	fields := func(separator string, spell func(name string) string) string {
		var spelled []string
		seen := map[string]bool{}
		for _, name := range d.repeat(0, len(names), name) {
			if !seen[name] {
				seen[name], spelled = true, append(spelled, spell(name))
			}
		}
		return strings.Join(spelled, separator)
	}
	return pick(d,
		"show()",
		"t = {"+fields(", ", func(name string) string { return name + " = " + value() })+"}",
		"t = {"+fields(", ", func(name string) string { return fmt.Sprintf("[('%s'):lower()] = %s", name, value()) })+"}",
		"t = cjson.decode('{"+fields(",", func(name string) string { return fmt.Sprintf(`"%s":%s`, name, pick(d, "1", "null", `{"b":1,"a":2}`)) })+"}')",
		"redis.call('del', 's') redis.call('sadd', 's', 'f'"+fields("", func(name string) string { return ", '" + name + "'" })+") "+
			"if redis.call('object', 'encoding', 's') == 'listpack' then redis.setresp(3) t = redis.call('smembers', 's').set end redis.call('del', 's')",
		"t = cmsgpack.unpack(cmsgpack.pack(t))",
		"t = cjson.decode(cjson.encode(t))",
		"do local copy = {} for k, v in pairs(t) do copy[k] = v end t = copy end",
		"redis.call('del', 'h') redis.call('hset', 'h', 'f', 1"+fields("", func(name string) string { return ", '" + name + "', 1" })+") "+
			"redis.setresp(3) t = redis.call('hgetall', 'h').map redis.call('del', 'h')",
		fields(" ", func(name string) string { return "t." + name + " = " + value() }),
		fmt.Sprintf("t.%s = %s", name(), value()),
		fmt.Sprintf("t.%s, t.%s = %s, %s", name(), name(), value(), value()),
		fmt.Sprintf("do local k = '%s' t[k] = %s end", name(), value()),
		fmt.Sprintf("rawset(t, '%s', %s)", name(), value()),
		fmt.Sprintf("t['\\200\\255' .. %d] = 1", d.IntN(5)),
		fmt.Sprintf("t[%s] = 1", pick(d, "0", "-7", "2.5", "10000001", "10000002")),
		fmt.Sprintf("for k in pairs(t) do if #tostring(k) %% %d == 0 then t[k] = nil end end", d.between(1, 4)),
	)
}
