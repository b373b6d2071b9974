package geohash

import "math"

// An Area is a circle or a rectangle around a point.
type Area struct {
	Centre    Point
	rectangle bool
	// The metres from the centre to the sides, to the top and bottom, and to the farthest point.
	halfWidth, halfHeight, reach float64
}

// Circle returns the area within a radius of a point. The unit is in metres.
func Circle(centre Point, radius, unit float64) Area {
	radius *= unit
	return Area{Centre: centre, halfWidth: radius, halfHeight: radius, reach: radius}
}

// Rectangle returns the area that has a point in its middle. The unit is in metres.
func Rectangle(centre Point, width, height, unit float64) Area {
	x, y := width/2, height/2
	return Area{Centre: centre, rectangle: true, halfWidth: x * unit, halfHeight: y * unit, reach: math.Sqrt(float64(x*x)+float64(y*y)) * unit}
}

// Contains reports whether p is in the area, and if so gives an [Estimate] of its distance from the centre.
func (a *Area) Contains(p Point) (estimate float64, ok bool) {
	northward := alongMeridian(p, a.Centre)
	if !a.rectangle {
		if northward > a.reach && !TooClose(northward, a.reach) { // this spares most points outside the trigonometry
			return 0, false
		}
		return within(a.Centre, p, a.reach)
	}
	if northward > a.halfHeight {
		return 0, false
	}
	if _, ok := within(p, Point{a.Centre.Longitude, p.Latitude}, a.halfWidth); !ok {
		return 0, false
	}
	return Estimate(a.Centre, p), true
}

// neighbours are steps east and north, in the order in which Redis lists the results of a search.
var neighbours = [...]struct{ east, north int }{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

// Ranges yields the scores of each cell that a search must look through, from low up to but not including high.
// They are the centre's cell and those around it, in a grid so coarse that these cover the area.
func (a *Area) Ranges(yield func(low, high float64) bool) {
	outline, middle := a.outline(), cellAt(a.Centre, a.depth())
	covers := middle.moved(0, 1).bounds().north >= outline.north && middle.moved(0, -1).bounds().south <= outline.south &&
		middle.moved(1, 0).bounds().east >= outline.east && middle.moved(-1, 0).bounds().west <= outline.west
	if !covers && middle.depth > 1 {
		middle = cellAt(a.Centre, middle.depth-1)
	}
	inner, previous, shift := middle.bounds(), cell{}, 2*(fullDepth-middle.depth)
	for _, step := range neighbours {
		outside := step.north < 0 && inner.south < outline.south || step.north > 0 && inner.north > outline.north ||
			step.east < 0 && inner.west < outline.west || step.east > 0 && inner.east > outline.east
		c := middle.moved(step.east, step.north)
		if outside && middle.depth > 1 || c == previous { // in the coarsest grid, opposite neighbours are one cell
			continue
		}
		if !yield(float64(c.hash()<<shift), float64((c.hash()+1)<<shift)) {
			return
		}
		previous = c
	}
}

// depth returns that of a grid whose cells are a little wider than the area's reach.
func (a *Area) depth() uint {
	const halfEquator = 20037726.37
	if a.reach == 0 {
		return fullDepth
	}
	depth := -1
	for reach := a.reach; reach < halfEquator; reach *= 2 {
		depth++
	}
	for _, narrowing := range [...]float64{66, 80} { // cells are narrower towards the poles
		if math.Abs(a.Centre.Latitude) > narrowing {
			depth--
		}
	}
	return uint(min(max(depth, 1), fullDepth))
}

// outline returns a box around the area, as wide as that is on the side of the nearer pole.
func (a *Area) outline() box {
	rise := a.halfHeight / earthRadius / degree
	run := a.halfWidth / earthRadius / math.Cos(radians(math.Abs(a.Centre.Latitude)+rise)) / degree
	return box{a.Centre.Longitude - run, a.Centre.Longitude + run, a.Centre.Latitude - rise, a.Centre.Latitude + rise}
}
