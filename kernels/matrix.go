package kernels

// Matrix is packed like a layer's weights, so that the network's kernels multiply by it.
type Matrix struct {
	rows, columns int
	// Packed holds the element (r, c) at RowStart(r) + ColumnStep c.
	Packed []float32
}

// ColumnStep is the distance in Packed between the elements of a row.
const ColumnStep = 4

// NewMatrix returns a matrix of zeros, with its rows rounded up to a multiple of four.
func NewMatrix(rows, columns int) *Matrix {
	rows = roundUpTo4(rows)
	return &Matrix{rows, columns, make([]float32, rows*(columns+1))}
}

// Rows is their number, after rounding.
func (m *Matrix) Rows() int { return m.rows }

// RowStart is where a row's first element lies in Packed.
func (m *Matrix) RowStart(row int) int { return (row&^3)*(m.columns+1) + ColumnStep + row&3 }

// Times sets out, with a Row for each row, to the product with in, which has one for each column.
func (m *Matrix) Times(out, in []Row) {
	for row := 0; row < m.rows; row += 4 {
		active.backward(out[row:row+4], in[:m.columns], m.Packed[row*(m.columns+1):][:4*(m.columns+1)], unitSlopes[:4])
	}
}
