package figure

import (
	"image/color"
	"math"
)

// Okabe and Ito's colours, which the colour-blind can tell apart, and two greys.
var (
	Black  = color.RGBA{0, 0, 0, 255}
	Blue   = color.RGBA{0x00, 0x72, 0xb2, 255}
	Red    = color.RGBA{0xd5, 0x5e, 0x00, 255}
	Green  = color.RGBA{0x00, 0x9e, 0x73, 255}
	Orange = color.RGBA{0xe6, 0x9f, 0x00, 255}
	Sky    = color.RGBA{0x56, 0xb4, 0xe9, 255}
	Grey   = color.RGBA{0x70, 0x70, 0x70, 255}
	Pale   = color.RGBA{0xc4, 0xc4, 0xc4, 255}
)

// rainbow is Paul Tol's discrete one of ten, made for the colour-blind too.
var rainbow = []color.RGBA{
	{0x88, 0x2e, 0x72, 255}, {0x19, 0x65, 0xb0, 255}, {0x7b, 0xaf, 0xde, 255}, {0x4e, 0xb2, 0x65, 255}, {0xa5, 0xc4, 0x7f, 255},
	{0xdd, 0xcc, 0x3a, 255}, {0xf4, 0xa7, 0x36, 255}, {0xe8, 0x60, 0x1c, 255}, {0xdc, 0x05, 0x0c, 255}, {0x72, 0x19, 0x0e, 255},
}

// Ranked is the colour of the i-th of n series that have an order, from violet to red.
func Ranked(i, n int) color.RGBA {
	if n <= 3 { // the two ends of the rainbow are both dark, and so hard to tell apart
		return [][]color.RGBA{{Blue}, {Blue, Red}, {Blue, Green, Red}}[n-1][i]
	}
	if n > len(rainbow) {
		return blend(rainbow, float64(i)/float64(n-1))
	}
	return rainbow[i*(len(rainbow)-1)/(n-1)]
}

var (
	blues = []color.RGBA{{0xe4, 0xee, 0xf6, 255}, Sky, Blue, {0x05, 0x1e, 0x3e, 255}}
	// plasma follows matplotlib's map of that name, whose lightness rises steadily.
	plasma = []color.RGBA{
		{0x0d, 0x08, 0x87, 255}, {0x6a, 0x00, 0xa8, 255}, {0xb1, 0x2a, 0x90, 255}, {0xe1, 0x64, 0x62, 255}, {0xfc, 0xa6, 0x36, 255},
	}
)

// blend is the colour at a share of the way through some.
func blend(stops []color.RGBA, share float64) color.RGBA {
	place := max(0, min(share, 1)) * float64(len(stops)-1)
	i := min(int(place), len(stops)-2)
	return mix(stops[i], stops[i+1], place-float64(i))
}

func mix(a, b color.RGBA, share float64) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + share*(float64(b)-float64(a)))) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 255}
}

func translucent(c color.Color) color.Color {
	const opacity = 70                                    // of 255
	faint, _ := color.NRGBAModel.Convert(c).(color.NRGBA) // which that model always gives
	faint.A = opacity
	return faint
}
