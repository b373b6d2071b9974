package hyperloglog

import (
	"errors"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/pkg/hll"
)

const selfTestItems = 1_000_000

// selfTest feeds the same items to a sketch that starts sparse and one that starts
// dense, and checks them at each power of ten.
func selfTest(c *command.Call) error {
	sparse, dense := hll.New(), hll.New()
	dense.MakeDense()
	var item []byte
	for added, checkAt := int64(1), int64(1); added <= selfTestItems; added++ {
		item = strconv.AppendInt(item[:0], added, 10)
		sparse.Add(item)
		dense.Add(item)
		if added == checkAt {
			if err := checkSketches(sparse, dense, added); err != nil {
				return command.Errorf("ERR TESTFAILED after %d items: %v", added, err)
			}
			checkAt *= 10
		}
	}
	c.Reply.OK()
	return nil
}

// checkSketches checks two sketches of the same distinct items, and a third made
// from the first by the vector kernels.
func checkSketches(a, b *hll.Sketch, items int64) error {
	var union hll.Union
	union.Add(a)
	merged := hll.New()
	merged.Merge(&union)
	parsed, err := hll.Parse(merged.AppendBytes(nil))
	if err != nil {
		return err
	}
	want, err := union.Count()
	if err != nil {
		return err
	}
	for _, sketch := range []*hll.Sketch{a, b, parsed} {
		if got, err := sketch.Count(); err != nil || got != want {
			return errors.New("the encodings disagree")
		}
	}
	if math.Abs(float64(want-items)) > math.Ceil(6*hll.StandardError*float64(items)) {
		return errors.New("the estimate is too far off")
	}
	return nil
}
