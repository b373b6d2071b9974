package ids

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func randomUUID(r *rand.Rand) []byte {
	a, b := r.Uint64(), r.Uint64()
	return fmt.Appendf(nil, "%08x-%04x-%04x-%04x-%012x", a>>32, uint16(a>>16), uint16(a), b>>48, b<<16>>16)
}

// edgeSpellings are at the borders of the packed forms. Several are stored as zeros.
var edgeSpellings = bytes.Fields([]byte(`0 -0 00 01 -01 +1 - -- 1- 1.0 1e3 -1 99999999 100000000 9223372036854775807
	-9223372036854775808 18446744073709551615 18446744073709551616 -18446744073709551615 99999999999999999999
	100000000000000000000 00000000-0000-0000-0000-000000000000 ffffffff-ffff-ffff-ffff-ffffffffffff
	FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF ffffffff-ffff-ffff-ffff-fffffffffffF ffffffffffffffffffffffffffffffff
	{00000000-0000-0000-0000-000000000000} 000000000000000000000000000000000000 ` + "\x00"))

// randomSpelling returns an id that has a packed form, or nearly does.
func randomSpelling(r *rand.Rand) (id []byte) {
	switch r.IntN(9) {
	case 0:
		return edgeSpellings[r.IntN(len(edgeSpellings))]
	case 1, 2:
		id = randomUUID(r)
	case 3, 4:
		id = bytes.ToUpper(randomUUID(r))
	case 5, 6:
		id = fmt.Append(nil, r.Uint64()>>r.IntN(64))
	default:
		id = fmt.Append(nil, int64(r.Uint64())>>r.IntN(64))
	}
	if r.IntN(4) == 0 {
		id[r.IntN(len(id))] = byte(r.Uint32())
	}
	return id
}

var (
	smallUUID   = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	capitalUUID = regexp.MustCompile(`^[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}$`)
)

func plainKindOf(id []byte) kind {
	n, isNumber := new(big.Int).SetString(string(id), 10)
	isNumber = isNumber && n.String() == string(id) && n.BitLen() <= 64
	switch {
	case smallUUID.Match(id):
		return uuid
	case capitalUUID.Match(id):
		return uuid | variant
	case isNumber && n.Sign() < 0:
		return number | variant
	case isNumber:
		return number
	}
	return text
}

func checkSpelling(tb testing.TB, id []byte) {
	tb.Helper()
	name, _ := filled(tb, [][]byte{id}).AppendName(nil, 0)
	if k := keyOf(id).kind; k != plainKindOf(id) || !bytes.Equal(id, name) {
		require.Failf(tb, "wrong spelling", "%q has kind %d and comes back as %q", id, k, name)
	}
}

func TestAnIDWithAnyByteAnywhereIsPackedOnlyIfItComesBackAsItWentIn(t *testing.T) {
	for _, id := range edgeSpellings {
		checkSpelling(t, id)
	}
	for _, model := range []string{"01234567-89ab-cdef-0123-456789abcdef", "01234567-89AB-CDEF-0123-456789ABCDEF", "-" + largestNumber, "1234567890123456"} {
		for i := range len(model) * 256 {
			id := []byte(model)
			id[i/256] = byte(i)
			checkSpelling(t, id)
		}
	}
}

func FuzzSpelling(f *testing.F) {
	for _, id := range edgeSpellings {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id []byte) { checkSpelling(t, id[:min(len(id), MaxIDLen)]) })
}

func TestAUUIDCostsAtMost26BytesAndANumber18AtEverySize(t *testing.T) {
	const fewest = 4000
	r := seeded.Rand(t)
	for name, c := range map[string]struct {
		draw  func() []byte
		limit float64
	}{
		"UUIDs":          {func() []byte { return randomUUID(r) }, 26},
		"signed numbers": {func() []byte { return fmt.Append(nil, int64(r.Uint64())) }, 18},
		"both by halves": {func() []byte { return [][]byte{randomUUID(r), fmt.Append(nil, r.Uint64())}[r.IntN(2)] }, 22.5},
	} {
		d, worst := New(), 0.0
		for d.Len() < *most {
			_, err := d.Assign(c.draw())
			require.NoError(t, err)
			if d.Len() >= fewest {
				worst = max(worst, float64(d.Size())/float64(d.Len()))
			}
		}
		t.Logf("%s: at most %.2f bytes each", name, worst)
		assert.LessOrEqual(t, worst, c.limit, name)
	}
}
