package bitmap

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// A rule is a query done the obvious way. Bit i of its argument says whether bitmap i has an offset.
type rule func(in uint) bool

// randomQuery returns an expression, in parentheses only where precedence needs them.
func randomQuery(r *rand.Rand, n, depth, level int) (string, rule) {
	switch choice := r.IntN(7); {
	case depth == 0:
		i := r.IntN(n)
		return fmt.Sprint(i + 1), func(in uint) bool { return in>>i&1 == 1 }
	case choice < 4:
		left, a := randomQuery(r, n, depth-1, choice)
		right, b := randomQuery(r, n, r.IntN(depth), choice+1)
		text := left + []string{"|", " ^ ", "&", "-"}[choice] + right
		if choice < level {
			text = "(" + text + ")"
		}
		return text, func(in uint) bool {
			x, y := a(in), b(in)
			return []bool{x || y, x != y, x && y, x && !y}[choice]
		}
	default:
		from := r.IntN(n)
		size := 1 + r.IntN(n-from)
		item, a := randomQuery(r, n, depth-1, 0)
		if hyphenated.MatchString(item + ")") {
			item = "(" + item + ")"
		}
		least := []int{1, size + 1, 1 + r.IntN(size+2)}[choice-4]
		name := []string{"any(", "ALL (", fmt.Sprintf("atleast(%d,", least)}[choice-4]
		return fmt.Sprintf("%s%d..%d, %s)", name, from+1, from+size, item), func(in uint) bool {
			return bits.OnesCount(in>>from&(1<<size-1))+oneIf(a(in)) >= least
		}
	}
}

// randomGroup returns bitmaps of every form, and for each offset which of them have it.
func randomGroup(r *rand.Rand, n int) (g Group, members []uint8) {
	for i := range n {
		p := randomBytes(r, pick(r, 0, 3, 600, 2*chunkBytes, 5*chunkBytes+9, 5*chunkBytes+9, 6*chunkBytes))
		g.Bitmaps = append(g.Bitmaps, inAnyTier(r, p))
		members = append(members, make([]uint8, max(0, 8*len(p)-len(members)))...)
		for at, b := range p {
			for ; b != 0; b &= b - 1 {
				members[8*at+7-bits.TrailingZeros8(b)] |= 1 << i
			}
		}
	}
	return g, members
}

func TestGroupsAgreeWithSetArithmetic(t *testing.T) {
	r := seeded.Rand(t)
	for range 24 {
		n := 1 + r.IntN(8)
		g, members := randomGroup(r, n)
		var sizes [256]int
		for _, in := range members {
			sizes[in]++
		}
		retention, frequency := make([]int, n), make([]int, n+1)
		for in, size := range sizes[:1<<n] {
			frequency[bits.OnesCount(uint(in))] += size
			for i := range retention {
				retention[i] += size * (in & (in >> i) & 1)
			}
		}
		require.Equal(t, retention, g.Retention())
		require.Equal(t, frequency[1:], g.Frequency())

		for i := range 30 {
			text, selects := randomQuery(r, n, r.IntN(5), 0)
			q, err := ParseQuery(text, n)
			require.NoError(t, err, text)
			var selected [256]byte
			count := 0
			for in, size := range sizes {
				selected[in] = byte(oneIf(selects(uint(in))))
				count += size * int(selected[in])
			}
			require.Equal(t, count, g.Count(q), text)
			if i < 4 {
				want := make(model, len(members)/8)
				for offset, in := range members {
					want[offset/8] |= selected[in] << (7 - offset%8)
				}
				requireSame(t, want, g.Select(q))
			}
		}
	}
}

func TestAnOperatorsNameSelectsWhatCombineDoes(t *testing.T) {
	r := seeded.Rand(t)
	for range 6 {
		var g Group
		for range 2 + r.IntN(3) {
			b := FromBytes(randomBytes(r, pick(r, 0, 100, 5*chunkBytes)))
			b.SetRange(pick(r, 0, 1, 3)*pageBytes, randomBytes(r, 3*chunkBytes))
			g.Bitmaps = append(g.Bitmaps, b)
		}
		for _, op := range []Op{And, Or, Xor, Diff, Diff1, AndOr, One} {
			q, err := ParseQuery(strings.ToLower(op.String()), len(g.Bitmaps))
			require.NoError(t, err)
			want, got := Combine(op, g.Bitmaps...), g.Select(q)
			require.Equal(t, [3]int{want.Len(), want.Count(), want.Count()}, [3]int{got.Len(), got.Count(), g.Count(q)}, op)
			require.Zero(t, Combine(Xor, want, got).Count(), op)
		}
	}
}

func TestLargeGroupsAreSharedOutAndYield(t *testing.T) {
	const pages, days = 4, 9
	b := FromBytes([]byte(strings.Repeat("\x11", pages*pageBytes)))
	yields := make(chan struct{}, 1000)
	g := Group{Yield: func() { yields <- struct{}{} }}
	for range days {
		g.Bitmaps = append(g.Bitmaps, b)
	}
	q, err := ParseQuery("atleast(9, 1..9)", days)
	require.NoError(t, err)
	assert.Equal(t, b.Count(), g.Count(q))
	assert.Equal(t, b.Count(), g.Select(q).Count())
	assert.Equal(t, b.Count(), g.Retention()[days-1])
	assert.Equal(t, b.Count(), g.Frequency()[days-1])
	assert.NotEmpty(t, yields)
}

func TestBadQueriesSayWhereTheyAreWrong(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "1: expected a key's position from 1 to 100",
		"0":                                "1: expected a key's position",
		"1 | 101":                          "5: expected a key's position",
		"99999999999999999999":             "1: expected a key's position",
		"1 &":                              "4: expected a key's position",
		"1 2":                              "3: expected an operator",
		"1..2":                             "2: expected an operator",
		"(1":                               "3: expected ')'",
		"any 1":                            "5: expected '('",
		"any()":                            "5: expected a key's position",
		"all(1, 3..2)":                     "8: the range runs backwards",
		"atleast(0, 1)":                    "9: expected a count from 1 to 4096",
		"atleast(1..3)":                    "10: expected ','",
		"any(1-7)":                         "5: write 1..7 for the range, or (1-7) for the difference",
		"atleast(2, 1..7, 8 - 140 , 3)":    "18: write 8..140 for the range",
		"1 & anyone(2)":                    "5: unknown function 'anyone': there are any, all and atleast",
		"mon | tue":                        "1: unknown function 'mon'",
		"not":                              "1: NOT has no universe",
		strings.Repeat("(", 33):            "33: nested more than 32 deep",
		strings.Repeat("1|", 2048) + "1":   "4097: longer than 4096 bytes",
		strings.Repeat("any(1..100)|", 41): "485: more than 4096 operands",
	} {
		_, err := ParseQuery(text, 100)
		require.ErrorContains(t, err, "bad query at position "+want, text)
	}
	for _, text := range []string{"1-7", "any((1-7))", "any(7-1, 1-2-3, 1-2|3)"} {
		_, err := ParseQuery(text, 7)
		require.NoError(t, err)
	}
	_, err := ParseQuery("DIFF", 1)
	require.ErrorContains(t, err, "too few keys for DIFF")
	_, err = ParseQuery(strings.Repeat("(", MaxNesting)+"1"+strings.Repeat(")", MaxNesting), 1)
	require.NoError(t, err)
}

func FuzzAQueryIsRefusedOrSelectsByItsTruthTable(f *testing.F) {
	r := rand.New(rand.NewPCG(8, 8)) // fixed, so that an input that the fuzzer has saved fails again
	for _, text := range []string{"1-2&3^1|2", "atleast(2, 1..3, any(1, 2))", "andor", "(("} {
		f.Add(text)
	}
	for range 20 {
		text, _ := randomQuery(r, 3, 3, 0)
		f.Add(text)
	}
	// Offset n of these is in bitmap i if n has bit i, so a query selects its own truth table.
	rows := Group{Bitmaps: []*Bitmap{FromBytes([]byte{0x55}), FromBytes([]byte{0x33}), FromBytes([]byte{0x0f})}}
	g, members := randomGroup(r, 3)
	var sizes [8]int
	for _, in := range members {
		sizes[in]++
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := ParseQuery(text, 3)
		if err != nil {
			var bad *QueryError
			require.ErrorAs(t, err, &bad)
			require.True(t, bad.Position >= 1 && bad.Position <= len(text)+1)
			return
		}
		truth, want := rows.Select(q), 0
		for in, size := range sizes {
			want += size * oneIf(truth.Get(uint32(in)))
		}
		require.Equal(t, [2]int{want, want}, [2]int{g.Count(q), g.Select(q).Count()})
	})
}
