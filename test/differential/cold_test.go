//go:build redis || redisbloom

package differential

import (
	"strings"
	"testing"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// Every few commands, whatever they have brought back is left to go cold again.
func TestCommandsAgreeWithEverythingCold(t *testing.T) {
	const longest = 32 << 10 // of the strings that stay in memory
	bitloom := harness.Bitloom(t, "--cold-after", "1ms", "--cold-min-size", "0")
	cold := 0
	playBetween(t, bitloom, harness.Redis(t), 1, 50, func(d *duel) {
		key := d.key()
		d.send("SETRANGE", key, itoa(longest), d.texture(1+d.IntN(longest))+"x")
		if d.ask("TYPE", key).Text == "string" {
			for giveUp := time.Now().Add(harness.Patience); d.askOne(d.ours, "OBJECT", "TIER", key).Text != "cold"; time.Sleep(time.Millisecond) {
				if time.Now().After(giveUp) {
					d.fail("%s does not go cold", key)
				}
			}
			cold++
		}
		for range 8 {
			switch d.IntN(8) {
			case 0:
				d.try(stringCommand(d)...)
			case 1:
				d.send(pick(d, command{"COPY", key, d.key(), "REPLACE"}, command{"RENAME", key, d.key()}, command{"DIGEST", key}, command{"PFCOUNT", key})...)
			case 2:
				if dumped := d.askOne(d.ours, "DUMP", key); strings.HasPrefix(dumped.Text, "\x00") {
					d.send("RESTORE", key, "0", dumped.Text, "REPLACE")
				}
			default:
				chunkEdges.step(d)
			}
		}
	})
	if cold < 40 {
		t.Errorf("only %d strings went cold", cold)
	}
}
