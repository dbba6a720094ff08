package kernels

import "slices"

// TextPadding is the room that Words.Split needs beyond the end of its text.
const TextPadding = 64

// Separators are the bytes between the words of a table, with a spreadsheet's quotes.
const Separators = " \t,;\""

// IsGap tells the separators and line ends from the bytes of a word.
var IsGap = func() (gap [256]bool) {
	for _, c := range []byte(Separators + "\r\n") {
		gap[c] = true
	}
	return gap
}()

// Words is where the words and lines of a text lie.
type Words struct {
	Starts   []uint32 // the first byte of each word
	LineEnds []uint32 // for each CR or LF, the number of words before it
}

// Split finds the words. It overwrites the padding, which must lie within the text's capacity.
func (w *Words) Split(text []byte) {
	padded := text[:len(text)+TextPadding]
	for i := len(text); i < len(padded); i++ {
		padded[i] = ' '
	}
	const blockBytes, spareStarts = 64, 12 // see splitWordsGo
	padded = padded[:len(padded)/blockBytes*blockBytes]
	w.Starts = slices.Grow(w.Starts[:0], len(padded)/2+spareStarts)
	w.LineEnds = slices.Grow(w.LineEnds[:0], len(padded))
	words, lines := active.splitWords(w.Starts[:cap(w.Starts)], w.LineEnds[:cap(w.LineEnds)], padded)
	w.Starts, w.LineEnds = w.Starts[:words], w.LineEnds[:lines]
}
