package sketches

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/pkg/tdigest"
)

// extreme returns the handler of TDIGEST.MIN or TDIGEST.MAX.
func extreme(of func(*tdigest.Digest) float64) func(*command.Call) error {
	return func(c *command.Call) error {
		d, err := digests.read(c, c.Args.Key())
		if err == nil {
			c.Reply.Double(of(d.Digest))
		}
		return err
	}
}

// A digestQuery is a command that gives one answer for each of its numbers.
type digestQuery struct {
	parse  func(*command.Args) float64
	answer func(c *command.Call, d *tdigest.Digest, x float64)
}

var (
	digestQuantile = digestQuery{parseQuantile, func(c *command.Call, d *tdigest.Digest, q float64) { c.Reply.Double(d.Quantile(q)) }}
	digestCDF      = digestQuery{
		doubleOr(command.Error("ERR T-Digest: error parsing cdf")),
		func(c *command.Call, d *tdigest.Digest, x float64) { c.Reply.Double(d.CDF(x)) },
	}
)

func digestRank(reverse bool) digestQuery {
	return digestQuery{
		doubleOr(command.Error("ERR T-Digest: error parsing value")),
		func(c *command.Call, d *tdigest.Digest, x float64) { c.Reply.Int64(rankOf(d, x, reverse)) },
	}
}

func digestByRank(reverse bool) digestQuery {
	return digestQuery{parseRank, func(c *command.Call, d *tdigest.Digest, rank float64) { c.Reply.Double(valueAt(d, rank, reverse)) }}
}

func (q digestQuery) run(c *command.Call) error {
	d, err := digestToQuery(c, c.Args.Key())
	if err != nil {
		return err
	}
	numbers := doubles.Borrow(c.Args.Len())
	defer numbers.Return()
	for c.Args.More() {
		numbers.Items = append(numbers.Items, q.parse(&c.Args))
	}
	if err := c.Args.Err(); err != nil {
		return err
	}
	const centroidsPerStep, usualSteps = 32, 32
	steps := centroidsIn(d) / centroidsPerStep
	if err := c.LimitWork(len(numbers.Items)*steps, len(numbers.Items)*usualSteps, "ask for fewer estimates at a time"); err != nil {
		return err
	}
	c.Reply.Array(len(numbers.Items))
	for _, x := range numbers.Items {
		q.answer(c, d.Digest, x)
	}
	return nil
}

func doubleOr(invalid error) func(*command.Args) float64 {
	return func(args *command.Args) float64 { return syntax.Double(args, invalid) }
}

func parseQuantile(args *command.Args) float64 {
	q := syntax.Double(args, command.Error("ERR T-Digest: error parsing quantile"))
	if q < 0 || q > 1 {
		args.Fail(command.Error("ERR T-Digest: quantile should be in [0,1]"))
	}
	return q
}

func parseRank(args *command.Args) float64 {
	rank := args.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR T-Digest: error parsing rank"))
	if rank < 0 {
		args.Fail(command.Error("ERR T-Digest: rank needs to be non negative"))
	}
	return float64(rank)
}

// rankOf estimates how many values come before x. It is -1 if x comes before them all, and -2 if there are none.
func rankOf(d *tdigest.Digest, x float64, reverse bool) int64 {
	count := float64(d.Count())
	switch {
	case count == 0:
		return -2
	case x < d.Min() && !reverse, x > d.Max() && reverse:
		return -1
	case x < d.Min(), x > d.Max():
		return d.Count()
	}
	below := float64(d.CDF(x) * count)
	if reverse {
		return int64(count - math.Round(below))
	}
	whole, part := math.Modf(below)
	if part > 0.5 {
		whole++
	}
	return int64(whole)
}

// valueAt estimates the value with a rank. Past the last one it is infinite.
func valueAt(d *tdigest.Digest, rank float64, reverse bool) float64 {
	count, first, beyond, ascending := float64(d.Count()), d.Min(), math.Inf(1), rank
	if reverse {
		first, beyond, ascending = d.Max(), math.Inf(-1), count-rank-1
	}
	switch {
	case count == 0, rank == 0:
		return first
	case rank >= count:
		return beyond
	}
	return d.Quantile(ascending / count)
}

func digestTrimmedMean(c *command.Call) error {
	d, err := digestToQuery(c, c.Args.Key())
	if err != nil {
		return err
	}
	low := syntax.Double(&c.Args, command.Error("ERR T-Digest: error parsing low_cut_percentile"))
	high := syntax.Double(&c.Args, command.Error("ERR T-Digest: error parsing high_cut_percentile"))
	switch {
	case c.Args.Err() != nil:
		return c.Args.Err()
	case min(low, high) < 0 || max(low, high) > 1:
		return command.Error("ERR T-Digest: low_cut_percentile and high_cut_percentile should be in [0,1]")
	case low >= high:
		return command.Error("ERR T-Digest: low_cut_percentile should be lower than high_cut_percentile")
	}
	c.Reply.Double(d.TrimmedMean(low, high))
	return nil
}
