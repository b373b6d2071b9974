package verify

import (
	"fmt"
	"math"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/tdigestsketch"
)

// summarizeTDigest keeps only what does not depend on when the buffer was merged, because RedisBloom
// merges it at queries of which its replicas never hear. That is the count, the extremes and the mean.
func summarizeTDigest(item table.Item) string {
	sketch, ok := item.Object.(*tdigestsketch.Value)
	if !ok { // the key has been replaced since its type was read
		return digestItem(item)
	}
	// The mean is rounded to so many steps of the largest value, which hides the errors of arithmetic.
	// With a round number of steps, the mean of round values could lie just between two.
	const steps = 1e7 * math.Pi
	l := sketch.Layout()
	largest, mean := max(math.Abs(l.Min), math.Abs(l.Max), math.SmallestNonzeroFloat64), 0.0
	for _, c := range l.Centroids {
		mean += c.Mean / largest * (c.Weight / l.Weight)
	}
	return digest(fmt.Sprint(l.Compression, l.Weight, l.Min, l.Max, int64(math.Round(mean*steps))))
}
