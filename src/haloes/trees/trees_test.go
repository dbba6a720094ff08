package trees_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func read(name string) (all []trees.Halo, err error) {
	p := testkit.Must(params.Parse([]string{"HubbleParam=0.6777", "Omega0=0.307", "OmegaLambda=0.693", "BoxSize=30"}))
	if strings.HasSuffix(name, "sample.txt") {
		p = params.Defaults()
	}
	paths, err := trees.Expand(name)
	if err != nil {
		return nil, err
	}
	share, err := trees.Read(paths, &p.Simulation, haloes.Alone(2))
	if err != nil {
		return nil, err
	}
	for run, err := range share.Haloes.All() {
		all = append(all, testkit.Must(run, err)...)
	}
	return all, nil
}

const header = "#scale(0) id(1) desc_id(2) num_prog(3) upid(4) Mvir(5) Rvir(6) rs(7) mmp?(8) " +
	"x(9) y(10) z(11) vx(12) vy(13) vz(14) Spin(15)\n" +
	"#Omega_M = 0.307; Omega_L = 0.693; h0 = 0.6777\n#Full box size = 30.0 Mpc/h\n"

var small = header + strings.ReplaceAll(`2
#tree 9
1.0 9 -1 2 -1 9e11 200 20 1 ...
0.9 5 9 0 4 7e11 100 20 0 ...
0.9 4 9 1 -1 6e11 150 20 1 ...
0.8 1 4 0 -1 5e11 150 20 1 ...
#tree 8
1.0 8 -1 1 -1 1e11 100 20 1 ...
0.9 6 8 0 -1 1e11 100 20 1 ...
`, "...", "1 2 3 4 5 6 0.03")

func TestTreesAsPeopleSaveThem(t *testing.T) {
	want := testkit.Must(read(testkit.Write(t, "tree", small)))
	var links [][3]int64
	for _, h := range want {
		links = append(links, [3]int64{h.ID, int64(h.Descendant), map[bool]int64{true: 1}[h.Main]})
	}
	if !slices.Equal(links, [][3]int64{{1, 1, 1}, {4, 3, 1}, {5, 3, 0}, {9, -1, 0}, {6, 1, 1}, {8, -1, 0}}) {
		t.Errorf("IDs, descendants and main progenitors: %v", links)
	}
	for form, text := range testkit.ResavedTable(small) {
		if got, err := read(testkit.Write(t, "tree", text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", form, err)
		}
	}
}

func TestBrokenTreesNameFileAndHalo(t *testing.T) {
	for _, c := range [][3]string{
		{"0.8 1 4 ", "0.8 1 77 ", "descendant of halo 1, halo 77, is missing"},
		{"0.9 4 9 ", "0.9 4 1 ", "halo 4 is no older than its descendant, halo 1: a cycle"},
		{"1.0 9 -1 ", "1.0 9 1 ", "halo 9 is no older than its descendant, halo 1: a cycle"},
		{"0.9 5 9 ", "0.9 5 5 ", "halo 5 is no older"},
		{"0.9 5 9 ", "0.9 4 9 ", "halo 4 appears twice"},
		{"0.9 6 8 ", "0.9 5 8 ", "halo 5 is also in another tree"},
		{"0.9 6 8 0", "#", "halo 8 claims 1 progenitors, but 0 are present: the file is cut off"},
		{"\n2\n", "\n3\n", "announces 3 trees but holds 2, the last that of halo 8: it is cut off"},
		{"7e11", "0", "line 7: halo 5 has no mass"}, {"20 0 1 2 3 4", "20 0 1e6 2 3 4", "line 7: x"},
		{"20 0 1 2 3 4", "20 0 1 2 3 4e5", "line 7: vx"},
		{"7e11", "nan", "line 7: Mvir"}, {"Spin(15)", "lambda", "has no column Spin"},
	} {
		path := testkit.Write(t, "tree", strings.Replace(small, c[0], c[1], 1))
		_, err := read(path)
		testkit.Refused(t, err, path, c[2])
	}
	_, err := read(testkit.Data(t, "haloes/tree-bolshoi/sample.txt"))
	testkit.Refused(t, err, "sample.txt", "halo 3061006267 claims 3 progenitors, but 2 are present", "cut off")
	_, err = read(testkit.Data(t, "box/hlists/hlist_0.11111.list.gz"))
	testkit.Refused(t, err, "give it as HaloFiles")
}

// widen rewrites EMERGE's binary trees as its converter does with 64-bit IDs.
func widen(narrow []byte) (wide []byte) {
	ids := func(n int) {
		for range n {
			wide = binary.LittleEndian.AppendUint64(wide, uint64(binary.LittleEndian.Uint32(narrow)))
			narrow = narrow[4:]
		}
	}
	copyBytes := func(n int) {
		wide = append(wide, narrow[:n]...)
		narrow = narrow[n:]
	}
	count := int(binary.LittleEndian.Uint32(narrow[4:]))
	const beforeCounts, betweenBlocks, restOfRow = 16, 8, 48 // bytes
	copyBytes(beforeCounts + 4*count + betweenBlocks)
	ids(count)
	copyBytes(betweenBlocks)
	for len(narrow) > 4 {
		ids(3)
		copyBytes(restOfRow)
	}
	copyBytes(4)
	return wide
}

func TestEmergesBinaryTreesEqualTheText(t *testing.T) {
	want := testkit.Must(read(testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")))
	narrow := testkit.Must(os.ReadFile(testkit.Data(t, "box/emerge/box.trees")))
	for _, content := range [][]byte{narrow, widen(narrow)} {
		stem := strings.TrimSuffix(testkit.Write(t, "trees.0", string(content)), ".0")
		if got, err := read(stem); err != nil || len(got) != 82786 || !slices.Equal(got, want) {
			t.Errorf("%d haloes, %v", len(got), err)
		}
		testkit.Check(t, os.WriteFile(stem+".2", content, 0o600))
		_, err := read(stem)
		testkit.Refused(t, err, "trees.1")
		_, err = read(filepath.Join(filepath.Dir(stem), "*"))
		testkit.Refused(t, err, "trees.0: halo", "trees.2: a duplicate ID")
		for _, size := range []int{10, 100, len(content) - 60} {
			_, err = read(testkit.Write(t, "cut", string(content[:size])))
			testkit.Refused(t, err, "cut is cut off")
		}
	}
}

func TestImpossibleValuesInBinaryTreesNameTheirRow(t *testing.T) {
	content := testkit.Must(os.ReadFile(testkit.Data(t, "box/emerge/box.trees")))
	lastVelocity := content[len(content)-8:]
	binary.LittleEndian.PutUint32(lastVelocity, math.Float32bits(4e5))
	_, err := read(testkit.Write(t, "trees", string(content)))
	testkit.Refused(t, err, "trees, row 82785 (from 0)", "Z_vel is 400000")
}

func TestOtherPeoplesTrees(t *testing.T) {
	for name, definition := range map[string]string{"m200b_tree_0_0_0.dat": "M200b", "forest.dat": "Mvir"} {
		path := testkit.Data(t, "cases/"+name)
		share := testkit.Must(trees.Read([]string{path}, &params.Defaults().Simulation, haloes.Alone(1)))
		tree := testkit.Must(share.Haloes.Run(nil, 0))
		testkit.Near(t, name, float64(tree[len(tree)-1].Mass), 1e12, 1e6)
		if !trees.Recognise(path) || share.Header.MassDefinition.String() != definition {
			t.Errorf("%s: %+v", name, share.Header)
		}
	}
}
