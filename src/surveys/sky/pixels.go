package sky

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	finestOrder = 13 // nside is 2^order
	// Unasked, pixels are not divided once they are this fine and this many, so that small holes are no edge of the survey.
	enoughOrder, enoughPixels = 7, 1000
	pointsPerPixel            = 10
)

// pixel is a unit vector's HEALPix number at the finest order, in the nested scheme (Gorski et al. 2005).
// Dropping two bits gives that of the order before.
func pixel(u r3.Vec) uint32 {
	const side = 1 << finestOrder
	const equatorialFaces, southernFaces = 4, 8 // the first of each four base pixels; the northern ones come before
	quarters := math.Atan2(u.Y, u.X) * 2 / math.Pi
	if quarters < 0 {
		quarters = min(quarters+4, 4-1e-15)
	}
	var face, x, y int
	if math.Abs(u.Z) <= 2.0/3 {
		rising := int(side * (0.5 + quarters - 0.75*u.Z))
		falling := int(side * (0.5 + quarters + 0.75*u.Z))
		x, y = falling%side, side-1-rising%side
		switch a, b := rising/side, falling/side; {
		case a == b:
			face = a | equatorialFaces
		case a < b:
			face = a
		default:
			face = b + southernFaces
		}
	} else {
		whole, fraction := math.Modf(quarters)
		fromPole := side * math.Sqrt(3*max(0, 1-math.Abs(u.Z)))
		face = int(whole) + southernFaces
		x = min(int(fraction*fromPole), side-1)
		y = min(int((1-fraction)*fromPole), side-1)
		if u.Z > 0 {
			face -= southernFaces
			x, y = side-1-y, side-1-x
		}
	}
	spread := func(v int) int { // moves bit i to bit 2i
		v = (v | v<<8) & 0x00ff00ff
		v = (v | v<<4) & 0x0f0f0f0f
		v = (v | v<<2) & 0x33333333
		return (v | v<<1) & 0x55555555
	}
	return uint32(face<<(2*finestOrder) | spread(x) | spread(y)<<1)
}

// Footprint is the pixels of the sky that hold any of some objects.
type Footprint struct {
	order  int
	pixels []uint32
	// area, in steradians, is that which uniform objects with as many pairs in small pixels would fill.
	area float64
}

func coarsen(fine []uint32, order int) (pixels []uint32, pairs float64) {
	inPixel := 0
	for _, p := range fine {
		p >>= 2 * (finestOrder - order)
		if pixels == nil || p != pixels[len(pixels)-1] {
			pixels = append(pixels, p)
			inPixel = 0
		}
		pairs += float64(inPixel)
		inPixel++
	}
	return pixels, pairs
}

func newFootprint(objects []Object, nside int) (f Footprint) {
	fine := make([]uint32, len(objects))
	for i := range objects {
		fine[i] = pixel(objects[i].Direction)
	}
	slices.Sort(fine)
	filled := 0 // the finest order with enough points to a pixel
	for filled < finestOrder {
		pixels, _ := coarsen(fine, filled+1)
		if len(pixels)*pointsPerPixel > len(fine) {
			break
		}
		filled++
		if f.order < enoughOrder || len(f.pixels) < enoughPixels {
			f.order, f.pixels = filled, pixels
		}
	}
	if nside > 0 {
		f.order = bits.Len(uint(nside)) - 1
	}
	f.pixels, _ = coarsen(fine, f.order)
	small := min(filled+3, finestOrder)
	n := float64(len(fine))
	_, pairs := coarsen(fine, small)
	f.area = min(4*math.Pi, math.Ldexp(math.Pi/3, -2*small)*max(1, n*(n-1)/2)/pairs)
	return f
}

// Size is its resolution, and its number of pixels.
func (f *Footprint) Size() (nside, pixels int) { return 1 << f.order, len(f.pixels) }

// Holds reports whether a unit vector lies in it.
func (f *Footprint) Holds(unit r3.Vec) bool {
	_, found := slices.BinarySearch(f.pixels, pixel(unit)>>(2*(finestOrder-f.order)))
	return found
}
