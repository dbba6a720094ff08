package kernels

import (
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWordsMatchARegularExpression(t *testing.T) {
	token := regexp.MustCompile(`[^ \t,;"\r\n]+|[\r\n]`)
	onEveryKernel(t, func(t *testing.T) {
		var got Words
		rapid.Check(t, func(t *rapid.T) {
			var text []byte
			pieces := []string{"1", "1 2 3 4 5 ", "-1.25e+10", "é\x00", " ", "\t", ",", ";", `"`, "\r", "\n"}
			for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 300).Draw(t, "text") {
				text = append(text, piece...)
			}
			var want Words
			for _, span := range token.FindAllIndex(text, -1) {
				if IsGap[text[span[0]]] {
					want.LineEnds = append(want.LineEnds, uint32(len(want.Starts)))
				} else {
					want.Starts = append(want.Starts, uint32(span[0]))
				}
			}
			got.Split(slices.Grow(text, TextPadding))
			if !slices.Equal(got.Starts, want.Starts) || !slices.Equal(got.LineEnds, want.LineEnds) {
				t.Fatalf("got %v, want %v", got, want)
			}
		})
	})
}
