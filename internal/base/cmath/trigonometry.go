package cmath

import "math"

// These add up to 159 bits of π/2, since little is left of an angle that is close to a multiple of it.
const (
	rightAngleHigh   = 0x1.921fb54442d18p0
	rightAngleMiddle = 0x1.1a62633145c07p-54
	rightAngleLow    = math.Pi/2 - rightAngleHigh - rightAngleMiddle
)

// maxAngle is the size beyond which those bits are too few, and package math takes over.
const maxAngle = 1 << 40

// These are sin(x)/x and cos(x), in powers of x².
var (
	sinSeries = newSeries(13, func(i float64) (float64, float64) { return -1, 2 * i * (2*i + 1) })
	cosSeries = newSeries(13, func(i float64) (float64, float64) { return -1, 2 * i * (2*i - 1) })
)

func reducible(x float64) bool { return x != 0 && math.Abs(x) < maxAngle }

// sine returns the sine of x plus so many right angles.
func sine(x float64, rightAngles int64) wide {
	n := math.Round(x / rightAngleHigh)
	rest := wide{hi: x}.sub(product(n, rightAngleHigh)).sub(product(n, rightAngleMiddle)).sub(product(n, rightAngleLow))
	quadrant := int64(n) + rightAngles
	var result wide
	if quadrant&1 == 0 {
		result = sinSeries.at(rest.mul(rest)).mul(rest)
	} else {
		result = cosSeries.at(rest.mul(rest))
	}
	if quadrant&2 != 0 {
		return result.neg()
	}
	return result
}

// Sin returns the sine of x radians.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return sine(x, 0).hi
}

// Cos returns the cosine of x radians.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return sine(x, 1).hi
}

// Tan returns the tangent of x radians.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return sine(x, 0).div(sine(x, 1)).hi
}

// Asin returns the arcsine of x.
func Asin(x float64) float64 { return angle(wide{hi: x}, otherLeg(x)) }

// Acos returns the arccosine of x.
func Acos(x float64) float64 { return angle(otherLeg(x), wide{hi: x}) }

// Atan returns the arctangent of x.
func Atan(x float64) float64 { return angle(wide{hi: x}, one) }

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 { return angle(wide{hi: y}, wide{hi: x}) }

// otherLeg returns √(1 - x²).
func otherLeg(x float64) wide { return sum(1, -x).mul(sum(1, x)).sqrt() }

// angle turns the point back by package math's answer, and adds the tiny angle that is left.
func angle(y, x wide) float64 {
	guess := math.Copysign(math.Atan2(y.hi, x.hi), y.hi) // it loses the sign where y/x underflows
	sin, cos := sine(guess, 0), sine(guess, 1)
	if rest := y.mul(cos).sub(x.mul(sin)).hi / (x.hi*cos.hi + y.hi*sin.hi); ordinary(rest) {
		return guess + rest
	}
	return guess
}
