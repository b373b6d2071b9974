package tdigest

import "math"

// Quantile estimates the value below which a fraction q of the values lie.
// It returns NaN if d is empty, or unless q is from 0 to 1.
func (d *Digest) Quantile(q float64) float64 {
	s := d.summary()
	if len(s.centroids) == 0 || !isFraction(q) {
		return math.NaN()
	}
	total, first, last := s.weight(), s.centroids[0], s.centroids[len(s.centroids)-1]
	rank := float64(q * total)
	switch {
	case len(s.centroids) == 1:
		return first.Mean
	case rank < 1:
		return s.min
	case rank < first.Weight/2:
		return s.min + tail(rank-1, first.Weight, first.Mean-s.min)
	case rank > total-1:
		return s.max
	case last.Weight > 1 && total-rank <= last.Weight/2:
		return s.max - tail(total-rank-1, last.Weight, s.max-last.Mean)
	}
	left, leftRank := first, first.Weight/2
	for _, right := range s.centroids[1:] {
		rightRank := leftRank + (left.Weight+right.Weight)/2
		if rightRank > rank {
			return interpolate(left, right, rank-leftRank, rightRank-rank)
		}
		left, leftRank = right, rightRank
	}
	return s.max
}

// tail returns how far from an extreme the value lies that is so many ranks from it. One value is at the
// extreme itself, and the rest of half the outermost centroid is spread over the width up to its mean.
func tail(ranks, weight, width float64) float64 {
	if ranks == 0 {
		return 0
	}
	return float64(ranks / (weight/2 - 1) * width)
}

// exactHalf returns the ranks on each side of a centroid's middle that are known to have its mean.
func (c Centroid) exactHalf() float64 {
	if c.Weight == 1 {
		return 0.5
	}
	return 0
}

// interpolate returns the value that is so many ranks from the middles of two neighbours.
func interpolate(left, right Centroid, fromLeft, toRight float64) float64 {
	fromLeft, toRight = fromLeft-left.exactHalf(), toRight-right.exactHalf()
	switch {
	case fromLeft < 0:
		return left.Mean
	case toRight <= 0:
		return right.Mean
	}
	x := (float64(left.Mean*toRight) + float64(right.Mean*fromLeft)) / (fromLeft + toRight)
	if notFinite(x) {
		return between(left.Mean, right.Mean, fromLeft/(fromLeft+toRight))
	}
	return min(max(x, left.Mean), right.Mean)
}

// CDF estimates the fraction of the values that are below x, counting half of those that equal it.
// It returns NaN if d is empty or x is NaN.
func (d *Digest) CDF(x float64) float64 {
	s := d.summary()
	if len(s.centroids) == 0 || math.IsNaN(x) {
		return math.NaN()
	}
	total, first, last := s.weight(), s.centroids[0], s.centroids[len(s.centroids)-1]
	switch {
	case x < s.min:
		return 0
	case x > s.max:
		return 1
	case len(s.centroids) == 1:
		return 0.5
	case x < first.Mean:
		return tailWeight(x-s.min, first.Mean-s.min, first.Weight) / total
	case x > last.Mean:
		return 1 - tailWeight(s.max-x, s.max-last.Mean, last.Weight)/total
	}
	return s.weightBelow(x) / total
}

// tailWeight is the inverse of tail.
func tailWeight(distance, width, weight float64) float64 {
	if distance == 0 {
		return 0.5
	}
	return 1 + float64(distance/width*(weight/2-1))
}

// weightBelow is for an x between the first mean and the last.
func (s *state) weightBelow(x float64) (below float64) {
	for i, left := range s.centroids[:len(s.centroids)-1] {
		if left.Mean == x {
			equal := 0.0
			for ; i < len(s.centroids) && s.centroids[i].Mean == x; i++ {
				equal += s.centroids[i].Weight
			}
			return below + equal/2
		}
		if right := s.centroids[i+1]; x < right.Mean {
			spread := (left.Weight+right.Weight)/2 - left.exactHalf() - right.exactHalf()
			passed := spread * (x - left.Mean) / (right.Mean - left.Mean)
			if notFinite(passed) {
				passed = float64(spread * ((x/2 - left.Mean/2) / (right.Mean/2 - left.Mean/2)))
			}
			return below + left.Weight/2 + left.exactHalf() + passed
		}
		below += left.Weight
	}
	return s.weight() - 0.5
}

// TrimmedMean estimates the mean of the values between two quantiles.
// It returns NaN if d is empty, or unless 0 ≤ low < high ≤ 1.
func (d *Digest) TrimmedMean(low, high float64) float64 {
	s := d.summary()
	if len(s.centroids) == 0 || !isFraction(low) || !isFraction(high) || low >= high {
		return math.NaN()
	}
	from, to := math.Floor(s.weight()*low), math.Ceil(s.weight()*high)
	mean := s.meanOfRanks(from, to, 1)
	if notFinite(mean) { // the sum has overflowed
		mean = s.meanOfRanks(from, to, 0x1p-64)
	}
	return mean
}

// meanOfRanks multiplies the values by scale while it adds them up. As in RedisBloom, a centroid
// that holds both ends of the range counts with a little more than its share.
func (s *state) meanOfRanks(from, to, scale float64) float64 {
	var sum, count, before float64
	for _, c := range s.centroids {
		weight := min(max(to-before, 0), c.Weight-min(max(from-before, 0), c.Weight))
		sum += float64(c.Mean * scale * weight)
		count += weight
		before += c.Weight
	}
	return sum / count / scale
}

func isFraction(q float64) bool { return q >= 0 && q <= 1 }
