package bitmaps

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestListingsFollowRedissRules(t *testing.T) {
	s := newSession(1 << 30)
	run(s, "SET k \x41\x40\x00\x02")
	for args, want := range map[string]string{
		"k 0 -1":                          "*4 :1 :7 :9 :30",
		"k 5 10 BIT":                      "*2 :7 :9",
		"k -1 -1":                         "*1 :30",
		"k 28 100 ZEROS BIT":              "*3 :28 :29 :31",
		"k 0 -1 BIT LIMIT 1":              "*1 :1",
		"k 0 -1 LIMIT 1":                  "*2 :1 :7",
		"k 0 -1 LIMIT 0":                  "*0",
		"k 0 -1 LIMIT 0 BIT BYTE LIMIT 3": "*3 :1 :7 :9",
		"k 2 1 ZEROS":                     "*0",
		"missing 0 -1 ZEROS":              "*0",
		"k 0 -1 LIMIT -1":                 "-ERR LIMIT can't be negative",
		"k 0 -1 LIMIT":                    "-ERR syntax error",
		"k 0 -1 BITS":                     "-ERR syntax error",
		"k 0 x":                           "-ERR value is not an integer or out of range",
	} {
		assert.Equal(t, want, run(s, "BITRANGEINTARRAY "+args), args)
	}
}

func TestShortAndStreamedListingsAgreeWithTheBits(t *testing.T) {
	const bits = 6 << 16
	r, s, set := seeded.Rand(t), newSession(1<<30), make([]bool, bits)
	run(s, fmt.Sprintf("SETBIT k %d 0; SETRANGE k 8000 %s", bits-1, strings.Repeat("\xff", 9000)))
	for at := range 8 * 9000 {
		set[8*8000+at] = true
	}
	for range 800 {
		at := r.IntN(4 << 16)
		set[at] = true
		run(s, fmt.Sprintf("SETBIT k %d 1", at))
	}
	for range 60 {
		unit, on, limit := []int{1, 8}[r.IntN(2)], r.IntN(2) == 0, r.IntN(3*maxListedAtOnce)>>r.IntN(12)
		start := r.IntN(bits / unit)
		end := start + r.IntN(bits/unit-start)
		var want strings.Builder
		count := 0
		for at := start * unit; at < (end+1)*unit && (count < limit || at%unit > 0); at++ {
			if set[at] == on {
				fmt.Fprint(&want, " :", at)
				count++
			}
		}
		script := fmt.Sprintf("BITRANGEINTARRAY k %d %d LIMIT %d %s %s", start, end, limit,
			map[int]string{1: "BIT"}[unit], map[bool]string{false: "ZEROS"}[on])
		require.Equal(t, fmt.Sprint("*", count)+want.String(), run(s, script), script)
	}
}
