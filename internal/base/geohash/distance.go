package geohash

import (
	"math"

	"github.com/bitloom/bitloom/internal/base/cmath"
)

// earthRadius is in metres.
const earthRadius = 6372797.560856

const degree = math.Pi / 180

func radians(degrees float64) float64 { return float64(degrees * degree) }

// Distance returns the metres between two points along a sphere, with the digits that C's library gives.
func Distance(a, b Point) float64 { return haversine(a, b, cmath.Sin, cmath.Cos, cmath.Asin) }

// Estimate is Distance but for the last few digits, and several times as fast.
// It can stand in for the distance in any comparison that is not [TooClose].
func Estimate(a, b Point) float64 {
	const nearlyOpposite = 0.95 * math.Pi * earthRadius // from here on, the arcsine magnifies errors
	if metres := haversine(a, b, math.Sin, math.Cos, math.Asin); metres < nearlyOpposite {
		return metres
	}
	return Distance(a, b)
}

// TooClose reports whether an estimate, in any unit, is so close to x that the distance may be on its other side.
func TooClose(estimate, x float64) bool { return math.Abs(estimate-x) <= estimate*1e-13 }

func haversine(a, b Point, sin, cos, asin func(float64) float64) float64 {
	across := sin((radians(b.Longitude) - radians(a.Longitude)) / 2)
	if across == 0 {
		return alongMeridian(a, b)
	}
	from, to := radians(a.Latitude), radians(b.Latitude)
	along := sin((to - from) / 2)
	square := float64(along*along) + float64(cos(from)*cos(to)*across*across)
	return 2 * earthRadius * asin(min(math.Sqrt(square), 1))
}

// alongMeridian returns the metres between the latitudes of two points.
func alongMeridian(a, b Point) float64 {
	return earthRadius * math.Abs(radians(b.Latitude)-radians(a.Latitude))
}

// within returns an estimate of a distance, and whether the distance itself is at most limit.
func within(a, b Point, limit float64) (estimate float64, ok bool) {
	if estimate = Estimate(a, b); TooClose(estimate, limit) {
		estimate = Distance(a, b)
	}
	return estimate, estimate <= limit
}
