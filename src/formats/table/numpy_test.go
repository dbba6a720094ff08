package table

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"galaxynet/src/testkit"
)

// npyFile is an array of three rows and three columns.
func npyFile[T float32 | float64 | int32 | int64](kind, fortran string, order binary.ByteOrder, values ...T) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (3, 3), }", kind, fortran)
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n%s", header, testkit.Must(binary.Append(nil, order, values)))
}

func TestAPartOfAnArrayInAnyStorage(t *testing.T) {
	for name, content := range map[string]string{
		"float32":    npyFile[float32]("<f4", "False", binary.LittleEndian, 1, 2, 3, 4, 5, 6, 7, 8, 9),
		"big-endian": npyFile[float64](">f8", "False", binary.BigEndian, 1, 2, 3, 4, 5, 6, 7, 8, 9),
		"by column":  npyFile[int64]("<i8", "True", binary.LittleEndian, 1, 4, 7, 2, 5, 8, 3, 6, 9),
	} {
		array := testkit.Must(OpenArray(testkit.Write(t, "array.npy", content)))
		const firstRow, columns = 1, 2
		got := make([]float64, 2*columns)
		testkit.Check(t, array.Read(got, firstRow, columns))
		array.Close()
		if !slices.Equal(got, []float64{4, 5, 7, 8}) {
			t.Errorf("%s: %v", name, got)
		}
	}
}
