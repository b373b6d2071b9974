package geohash

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// test/differential compares the digits and the order with Redis's.

func near(random *rand.Rand, p Point, spread float64) Point {
	return Point{
		math.Remainder(p.Longitude+spread*(2*random.Float64()-1), 360),
		min(max(p.Latitude+spread*(random.Float64()-0.5), -maxLatitude), maxLatitude),
	}
}

func TestAScoreGivesItsPointBackToWithinHalfAMetre(t *testing.T) {
	random := seeded.Rand(t)
	for range 2000 {
		p := near(random, Point{}, 180)
		require.Less(t, Distance(p, FromScore(p.Score())), 0.5, p)
	}
	assert.Equal(t, "u4pruydqqv0", string(Point{10.40744, 57.64911}.AppendText(nil)))
}

func TestAnEstimateIsAlwaysTooCloseToItsDistance(t *testing.T) {
	random := seeded.Rand(t)
	for range 20_000 {
		a := near(random, Point{}, 180)
		around := []Point{a, {a.Longitude + 180, -a.Latitude}, {180, a.Latitude}}[random.IntN(3)]
		if around.Longitude == 180 {
			a = near(random, around, 0.001)
		}
		b := near(random, around, math.Pow(10, 2.3-8*random.Float64()))
		estimate, distance := Estimate(a, b), Distance(a, b)
		require.True(t, TooClose(estimate, estimate+10*(distance-estimate)), "%v to %v: %v, not %v", a, b, estimate, distance)
	}
}

func TestTheRangesOfAnAreaHoldEachOfItsPointsOnce(t *testing.T) {
	random := seeded.Rand(t)
	for range 500 {
		centre, metres := near(random, Point{}, 130), math.Pow(10, 5*random.Float64())
		for _, area := range []Area{Circle(centre, metres, 1), Rectangle(centre, metres, 2*metres, 1)} {
			for range 20 {
				score, ranges := near(random, centre, metres/50_000).Score(), 0
				for low, high := range area.Ranges {
					if low <= score && score < high {
						ranges++
					}
				}
				if _, ok := area.Contains(FromScore(score)); ok {
					require.Equal(t, 1, ranges, "%+v: %v", area, FromScore(score))
				}
			}
		}
	}
}

func TestAPointOnTheEdgeOfACircleIsInside(t *testing.T) {
	random := seeded.Rand(t)
	for range 2000 {
		centre := near(random, Point{}, 150)
		p := near(random, centre, 1)
		exact, short := Circle(centre, Distance(centre, p), 1), Circle(centre, math.Nextafter(Distance(centre, p), 0), 1)
		_, inExact := exact.Contains(p)
		_, inShort := short.Contains(p)
		require.True(t, inExact && !inShort, "%v from %v", p, centre)
	}
}
