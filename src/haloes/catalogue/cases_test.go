package catalogue

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

func checkColumn(t *testing.T, all columns, field schema.Field, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(all[field], want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
		t.Errorf("%v is %v, want %v", field, all[field], want)
	}
}

func TestTheMainMassIsTheOneThatTheFinderRanWith(t *testing.T) {
	const comments = "\n#a = 1.000000\n#Om = 0.300000; Ol = 0.700000; h = 0.500000\n#Box size: 10.000000 Mpc/h\n"
	for text, definition := range map[string]string{
		"#ID M200c R200c M200c_all M200b M200c" + comments + "0 5e11 160 9e11 8e11 7e11\n": "M200c",
		"#ID M200m R200m Mvir" + comments + "0 5e11 160 4e11\n":                            "M200b",
		"#id m200b mbound_200b r200b mvir" + comments + "0 9e11 5e11 160 4e11\n":           "M200b",
		"#ID M200c Mvir Rvir" + comments + "0 4e11 5e11 160\n":                             "Mvir",
		"#ID M200c Mvir" + comments + "0 4e11 5e11\n":                                      "Mvir",
	} {
		snapshots := testkit.Must(open(testkit.Write(t, "haloes", text)))
		checkColumn(t, everyRow(snapshots), schema.HaloMass, 12)
		if got := snapshots[0].MassDefinition.String(); got != definition {
			t.Errorf("%.30s has %s", text, got)
		}
	}
	virial := testkit.Write(t, "a", "#ID Mvir"+comments)
	other := testkit.Write(t, "b", "#ID X M200b"+strings.Replace(comments, "1.000000", "0.5", 1))
	_, err := open(virial + "," + other)
	testkit.Refused(t, err, virial, other, "M200b", "one definition")
}

func TestOtherPeoplesCatalogues(t *testing.T) {
	hlist := testkit.Must(readAll(testkit.Data(t, "cases/m200b_hlist_1.00000.list"), 1))
	checkColumn(t, hlist, schema.HaloMass, 12)
	checkColumn(t, hlist, schema.HaloMassPeak, 12)
	for _, name := range []string{"m200b_out_1.list", "out_1.parents"} {
		all := testkit.Must(readAll(testkit.Data(t, "cases/"+name), 2))
		checkColumn(t, all, schema.HaloMass, 14, 12)
		checkColumn(t, all, schema.Type, schema.Central, schema.Satellite)
		checkColumn(t, all, schema.Concentration, 7, 12)
	}
	for name, reason := range map[string]string{
		"rockstar-binary/halos_0.0.bin": "Rockstar's binary", "abacus-compaso/halo_info_000.asdf": "is ASDF",
	} {
		_, err := open(testkit.Data(t, "haloes/"+name))
		testkit.Refused(t, err, reason)
	}
}

// Both files were made with h5py, and hold 50 haloes.
func TestHDF5WithAUserBlockOrAnUnknownFilter(t *testing.T) {
	snapshots := testkit.Must(open("testdata/user-block.h5"))
	if rows := len(everyRow(snapshots)[schema.HaloID]); rows != 50 || snapshots[0].MassDefinition != "M200b" {
		t.Errorf("%d rows, %+v", rows, snapshots[0].Header)
	}
	if all, err := readAll("testdata/lzf.h5", 1); len(all[schema.HaloID]) != 50 { // unless this machine has the plugin
		testkit.Refused(t, err, "lzf.h5", `filter 32000 "lzf"`, "HDF5_PLUGIN_PATH")
	}
}

func TestImpossibleValuesOfAFinderNameTheirLine(t *testing.T) {
	names := strings.Fields("scale id upid Mvir Rvir Rs x vy Spin Mpeak Mpeak_Scale Halfmass_Scale Acc_Rate_1*Tdyn")
	good := strings.Fields("0.5 7 -1 1e12 200 20 50 100 0.03 2e12 0.5 0.3 -40")
	header := "#" + strings.Join(names, " ") + "\n#Omega_M = 0.3; Omega_L = 0.7; h0 = 0.7\n#Full box size = 100 Mpc/h\n" +
		strings.Join(good, " ") + "\n"
	for _, change := range strings.Fields("upid=-2 Mvir=1e30 Mvir=nan Rvir=-1 Rvir=1e9 Rs=-20 x=1e6 x=-60 vy=3e5 Spin=-1 Mpeak=1e11 " +
		"Mpeak=-1 Mpeak_Scale=-3 Mpeak_Scale=0 Mpeak_Scale=0.6 Halfmass_Scale=2 Acc_Rate_1*Tdyn=1e20") {
		name, value, _ := strings.Cut(change, "=")
		row := slices.Clone(good)
		row[slices.Index(names, "id")] = "8"
		row[slices.Index(names, name)] = value
		path := testkit.Write(t, "hlist", header+strings.Join(row, " ")+"\n")
		_, err := readAll(path, 2)
		testkit.Refused(t, err, path+", line 5: "+name+` is "`+value)
	}
}

func TestImpossibleValuesInHDF5NameTheirRow(t *testing.T) {
	good, bad := filepath.Join(t.TempDir(), "good.h5"), filepath.Join(t.TempDir(), "bad.h5")
	write(t, good, testHeader, 0, 100, 100)
	source := testkit.Must(open(good))[0]
	impossible := map[schema.Field][]float32{
		schema.HaloMass: {-1, 1e12}, schema.ScalePeakMass: {-3, 0.6}, schema.ScaleHalfMass: {0},
		schema.HaloRadius: {-1}, schema.Concentration: {-1}, schema.HaloSpin: {-1},
		schema.HaloGrowthPeak: {1e20}, schema.StellarMass: {1e10}, schema.SFR: {-2},
		schema.X: {1e6}, schema.Z: {-51}, schema.VZ: {-4e5}, schema.Type: {3}, schema.InRange: {2},
	}
	for field := range schema.HaloID {
		values := impossible[field]
		if !wholeNumbers.Has(field) && !schema.Spreads.Has(field) {
			values = append(values, float32(math.NaN()))
		}
		for _, value := range values {
			testkit.Must(Write(mpi.Self, bad, testHeader, source.Fields, 100, func(emit func(*schema.Block) error) error {
				return source.Read(mpi.Self, source.Fields, func(b *schema.Block) error {
					b.Values[field][77] = value
					return emit(b)
				})
			}))
			_, err := readAll(bad, 3)
			testkit.Refused(t, err, "bad.h5, row 77 (from 0): "+field.String()+" is")
		}
	}
}

func TestHaloesWithoutIDsAreToldApartByTheirPlace(t *testing.T) {
	header := strings.Replace(textHeader, "Other(1) SFR(2) Halo_ID(3)", "X_pos Y_pos Z_pos", 1)
	const rows = "11 1 2 3\n11 3 2 1\n12 1 2 3\n"
	testkit.Must(readAll(testkit.Write(t, "once", header+rows), 1))
	_, err := readAll(testkit.Write(t, "twice", header+rows+rows), 1)
	testkit.Refused(t, err, "twice", "3 of 6 rows")
}

func TestARowOfUnitsMustAgreeWithHowTheColumnsAreRead(t *testing.T) {
	const comments = "#a = 1\n#Om = 0.3; Ol = 0.7; h = 0.5\n#Box size: 10 Mpc/h\n"
	read := func(header string) (columns, error) {
		return readAll(testkit.Write(t, "haloes", comments+header+"\n7 10 2 30\n"), 1)
	}
	checkColumn(t, testkit.Must(read("ID Mvir X VX\n- Msun/h [Mpc/h] km/s")), schema.X, 4)
	checkColumn(t, testkit.Must(read("Halo_ID Halo_mass X_pos X_vel\n- log(Msun) Mpc km/s")), schema.X, 2)
	for header, column := range map[string]string{
		"ID Mvir X VX\n- Msun Mpc/h km/s":               "Mvir",
		"ID Mvir X VX\n- Msun/h kpc/h km/s":             "x",
		"ID Mvir X VX\n- Msun/h Mpc/h m/s":              "vx",
		"Halo_ID Halo_mass X_pos X_vel\n- - Mpc/h km/s": "X_pos",
	} {
		_, err := read(header)
		testkit.Refused(t, err, "line 5: "+column+" is not read in")
	}
}

func TestTheOriginReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "g.h5")
	write(t, path, testHeader, 0, 1, 1)
	want := Origin{Model: "abc", Haloes: "0123456789"}
	testkit.Check(t, SetOrigin(path, want))
	if got := ReadOrigin(path); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := ReadOrigin("testdata/out_0.list"); got != (Origin{}) {
		t.Errorf("text states %+v", got)
	}
}
