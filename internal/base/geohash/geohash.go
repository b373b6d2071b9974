// Package geohash turns places on the Earth into numbers, so that a sorted set can find them by area.
//
// A hash interleaves 26 bits of longitude with 26 of latitude. So each of its prefixes is a cell of a
// grid, and the places in a cell are a range of hashes. The arithmetic is Redis's, digit for digit.
// A conversion around a product keeps the compiler from fusing it with an addition.
package geohash

import "math"

// The limits of the Web Mercator map, in degrees.
const (
	maxLongitude = 180
	maxLatitude  = 85.05112878
)

// fullDepth is the number of bits that a hash has of each coordinate.
const fullDepth = 26

// A Point is a place, in degrees.
type Point struct{ Longitude, Latitude float64 }

// Valid reports whether p is on the map.
func (p Point) Valid() bool {
	return math.Abs(p.Longitude) <= maxLongitude && math.Abs(p.Latitude) <= maxLatitude
}

// Score returns the hash of a valid point, which a double holds exactly.
func (p Point) Score() float64 { return float64(cellAt(p, fullDepth).hash()) }

// FromScore returns the middle of the cell that has a hash. Any other score gives some valid point.
func FromScore(score float64) Point {
	var hash uint64 // what C's conversion gives on x86
	switch {
	case score < 0:
		hash = uint64(int64(max(score, math.MinInt64)))
	case score < 1<<64:
		hash = uint64(score)
	}
	b := cell{x: evenBits(hash >> 1), y: evenBits(hash), depth: fullDepth}.bounds()
	return Point{min((b.west+b.east)/2, maxLongitude), min((b.south+b.north)/2, maxLatitude)}
}

// AppendText appends the standard geohash of p, whose latitudes run from pole to pole.
// Its eleventh letter is always zero, since a score has too few bits for it.
func (p Point) AppendText(dst []byte) []byte {
	const alphabet, letterBits = "0123456789bcdefghjkmnpqrstuvwxyz", 5
	hash := cell{x: index(p.Longitude, maxLongitude, fullDepth), y: index(p.Latitude, 90, fullDepth)}.hash()
	for shift := 2*fullDepth - letterBits; shift >= 0; shift -= letterBits {
		dst = append(dst, alphabet[hash>>shift%uint64(len(alphabet))])
	}
	return append(dst, '0')
}

// A cell is a column and a row of the grid that has 2^depth of each.
type cell struct {
	x, y  uint32
	depth uint
}

// A box is the edges of an area, in degrees.
type box struct{ west, east, south, north float64 }

func cellAt(p Point, depth uint) cell {
	return cell{x: index(p.Longitude, maxLongitude, depth), y: index(p.Latitude, maxLatitude, depth), depth: depth}
}

// index returns which of 2^depth equal parts from -limit to limit holds the angle. The limit itself is in one more.
func index(angle, limit float64, depth uint) uint32 {
	return uint32((angle + limit) / (2 * limit) * float64(int(1)<<depth))
}

func (c cell) bounds() box {
	share := 1 / float64(int(1)<<c.depth)
	edge := func(index uint32, limit float64) float64 { return float64(float64(index)*share*(2*limit)) - limit }
	return box{edge(c.x, maxLongitude), edge(c.x+1, maxLongitude), edge(c.y, maxLatitude), edge(c.y+1, maxLatitude)}
}

// moved returns the cell so many steps east and north. The grid wraps around in both directions.
func (c cell) moved(east, north int) cell {
	last := uint32(1)<<c.depth - 1
	if east != 0 {
		c.x = (c.x + uint32(east)) & last
	}
	if north != 0 {
		c.y = (c.y + uint32(north)) & last
	}
	return c
}

func (c cell) hash() uint64 { return spread(c.x)<<1 | spread(c.y) }

// spread puts a zero above each bit.
func spread(n uint32) uint64 {
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & 0x5555555555555555
}

// evenBits undoes spread.
func evenBits(x uint64) uint32 {
	x &= 0x5555555555555555
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return uint32(x | x>>16)
}
