package params

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Surveys holds the keys of simulated surveys.
type Surveys struct {
	Suite      `for:"mock"`
	Simulate   `for:"simulate"`
	Occupation `for:"simulate"`
	Sample     `for:"simulate summarise"`
	Summarise  `for:"summarise"`
	Selection  `for:"simulate summarise"`
	Summary    `for:"simulate summarise"`
}

// Suite sets mocks of other cosmologies.
type Suite struct {
	NeutrinoMass float64 `default:"0" unit:"eV" in:"[0,0.6]" help:"Sum of three equal masses, which are part of Omega0; Sigma8 is the amplitude without them"`
	MockBoxes    int     `default:"0" in:"[0,100000]" help:"Make this many boxes of hosts for simulate instead, with cosmologies from Priors"`
	MockLattice  int     `default:"128" in:"[16,512]" help:"Most cells along a side of the density field, in those and in a box of up to 500 Mpc"`
}

// Simulate sets the table of simulations.
type Simulate struct {
	BoxTable        string `help:"A CSV with a row per halo box: the column HaloFiles, and one for each of its parameters; unused if HaloFiles is given"`
	Simulations     int    `default:"1000" in:"[1,1e6]" help:"Rows of the table, shared evenly among the boxes"`
	GalaxyModel     string `default:"hod" in:"hod network labels" help:"Galaxies come from the halo occupation, from ModelFile, or from the boxes' own stellar masses"`
	SavedCatalogues int    `default:"0" in:"[0,1000]" help:"Also write the galaxies of this many simulations, from the first on"`
}

// Occupation sets the halo occupation model. Priors may vary any of its numbers.
type Occupation struct {
	HODLogMmin           float64 `key:"HOD_LogMmin" default:"12.9" unit:"log Msun/h" in:"[8,17]" help:"Mass at which half the hosts have a central"`
	HODSigma             float64 `key:"HOD_Sigma" default:"0.4" unit:"dex" in:"(0,5]" help:"Width of that step"`
	HODLogM0             float64 `key:"HOD_LogM0" default:"13.1" unit:"log Msun/h" in:"[0,17]" help:"Least mass with satellites"`
	HODLogM1             float64 `key:"HOD_LogM1" default:"14.1" unit:"log Msun/h" in:"[8,20]" help:"Mass beyond M0 with one satellite"`
	HODAlpha             float64 `key:"HOD_Alpha" default:"1" in:"[0,5]" help:"Slope of the number of satellites"`
	HODMuMmin            float64 `key:"HOD_MuMmin" default:"0" unit:"dex" in:"[-100,100]" help:"Change of HOD_LogMmin per unit of scale factor"`
	HODMuM1              float64 `key:"HOD_MuM1" default:"0" unit:"dex" in:"[-100,100]" help:"The same for HOD_LogM1"`
	HODPivotRedshift     float64 `key:"HOD_PivotRedshift" default:"0.53" in:"[0,20]" help:"At which those two changes are 0"`
	HODAssemblyBias      float64 `key:"HOD_AssemblyBias" default:"0" in:"[-1,1]" help:"Moves galaxies to the hosts that are set apart; if negative, away from them"`
	HODAssemblySplit     float64 `key:"HOD_AssemblySplit" default:"0.5" in:"[0,1]" help:"Share of the hosts of each mass that are set apart: those highest in HOD_AssemblyProperty"`
	HODAssemblyProperty  string  `key:"HOD_AssemblyProperty" default:"Concentration" help:"A field of the haloes"`
	HODCentralVelocity   float64 `key:"HOD_CentralVelocity" default:"0" unit:"Vvir" in:"[0,10]" help:"Scatter of a central's velocity along each axis"`
	HODSatelliteVelocity float64 `key:"HOD_SatelliteVelocity" default:"1" in:"[0,10]" help:"That of satellites, over the local dispersion of an NFW halo"`
}

// Sample selects galaxies that have stellar masses. Priors may vary its numbers.
type Sample struct {
	SampleLogMass float64 `unit:"log Msun" in:"[0,16]" help:"Least stellar mass of the galaxies of a network or an HDF5 catalogue"`
	SampleScatter float64 `default:"0" unit:"dex" in:"[0,3]" help:"Scatter of their masses before that cut"`
	SampleLogSSFR float64 `unit:"log 1/yr" in:"[-30,0]" help:"Their greatest specific star formation rate"`
}

// Summarise names one catalogue.
type Summarise struct {
	GalaxyFile string `help:"Text rows of x y z [Mpc/h], with BoxSize; or of ra dec [degrees] z, with a header; or one snapshot of populate"`
}

// Selection describes a survey. Without it galaxies fill a periodic box.
type Selection struct {
	RedshiftRange    []float64 `in:"(0,20]" help:"The two ends of a survey"`
	MaskFile         string    `help:"Its footprint: mangle polygons, where their weight is not 0; simulate otherwise takes the whole sky"`
	VetoFiles        string    `help:"Comma-separated globs of mangle polygons to leave out"`
	DensityFile      string    `help:"Its n(z): the columns zlow, zhigh and nbar [(h/Mpc)^3]"`
	RandomFile       string    `help:"Its randoms, as rows of ra dec z; by default drawn from the mask and n(z)"`
	RandomFactor     float64   `default:"20" in:"[1,1000]" help:"Randoms drawn per galaxy"`
	FiducialOmega0   float64   `default:"0.31" in:"(0,1]" help:"Of the flat cosmology in which redshifts become distances"`
	FKPPower         float64   `default:"1e4" unit:"(Mpc/h)^3" in:"[0,1e9]" help:"P0 in the weights 1 / (1 + n P0)"`
	CollisionAngle   float64   `default:"62" unit:"arcsec" in:"[0,600]" help:"Fibres collide within this"`
	CollisionChance  float64   `default:"0.6" in:"[0,1]" help:"That one of two such galaxies is lost"`
	FootprintNside   int       `default:"0" in:"[0,8192]" help:"HEALPix resolution of the survey's edge, for voids; 0 suits it to the randoms, or else the galaxies"`
	VoidRedshiftBins []float64 `in:"[0,20]" help:"Edges, for a void size function in each bin of redshift"`
}

// Summary sets what is measured.
type Summary struct {
	Summaries        string    `default:"density,power,voids,cross" help:"Which of these: number density, galaxy multipoles, void size function, void-galaxy multipoles"`
	KBins            []float64 `default:"lin:0.01:0.15:14" unit:"h/Mpc" in:"[0,1e4]" help:"Edges of the spectra's bins; those without a mode are left out"`
	Multipoles       []float64 `default:"0,2" in:"[0,4]" help:"Orders: any of 0, 2 and 4"`
	MeshOversampling float64   `default:"2" in:"[1,8]" help:"Least Nyquist wave number of the mesh, over the last of KBins"`
	VoidRadiusBins   []float64 `default:"lin:30:80:10" unit:"Mpc/h" in:"[0,1e5]" help:"Edges of the void size function"`
	CrossVoidRadii   []float64 `default:"30,40,50" unit:"Mpc/h" in:"[0,1e5]" help:"Each gives cross spectra, of the voids from this radius to the last of VoidRadiusBins"`
	VoidTracers      int       `default:"0" in:"[0,1e9]" help:"Find voids in a random sample of at most this many galaxies; 0 takes all"`
}

// Variables names the keys of some groups that are single real numbers.
func Variables(groups ...string) (names []string) {
	for _, k := range new(Parameters).keys() {
		if k.value.Kind() == reflect.Float64 && slices.Contains(groups, k.group) {
			names = append(names, k.name)
		}
	}
	return names
}

// Variable finds one of those in any letter case, or else is "".
func Variable(name string, groups ...string) string {
	for _, declared := range Variables(groups...) {
		if strings.EqualFold(declared, name) {
			return declared
		}
	}
	return ""
}

// Varied is a copy in which some numbers have other values. It passes over names that are no keys.
func (p *Parameters) Varied(names []string, values []float64) (*Parameters, error) {
	varied := *p
	for _, k := range varied.keys() {
		if i := slices.Index(names, k.name); i >= 0 {
			if err := k.set(strconv.FormatFloat(values[i], 'g', -1, 64)); err != nil {
				return nil, fmt.Errorf("the prior of %s is too wide: %w", k.name, err)
			}
		}
	}
	return &varied, nil
}
