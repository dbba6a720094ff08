package params

// Simulation describes the box. Values that are not given come from the catalogues' headers.
type Simulation struct {
	HubbleParam     float64 `in:"[0.1,2]" help:"h; from the headers, or 0.6777 in a mock"`
	Omega0          float64 `in:"[0.01,1]" help:"Matter density; from the headers, or 0.307 in a mock"`
	OmegaLambda     float64 `in:"[0,1)" help:"Dark energy density; from the headers, or 1 - Omega0 in a mock"`
	OmegaBaryon     float64 `in:"[1e-4,1]" help:"Baryon density, for labels; from the headers, or else the paper's share of Omega0"`
	BoxSize         float64 `unit:"Mpc/h" in:"[1e-6,1e9]" help:"Side of the box, or for pairs its three sides; from the headers, or 200 Mpc in a mock"`
	UnitLengthInMpc float64 `key:"UnitLength_in_Mpc" default:"1" in:"[1e-6,1e6]" help:"BoxSize is in this many Mpc/h"`
}

// Input names the haloes.
type Input struct {
	HaloFiles      string  `help:"Comma-separated globs of catalogues: Consistent Trees', Rockstar's, CosmoSim's, EMERGE's or GalaxyNet's"`
	TreefileName   string  `help:"Comma-separated globs of merger trees: Consistent Trees' or EMERGE's; one in a parameter file yields to HaloFiles"`
	ScaleFactor    float64 `in:"[0.001,100]" help:"Of a catalogue that does not state it"`
	Orphans        bool    `default:"yes" help:"Keep the galaxies of haloes that the simulation has lost"`
	MixDefinitions bool    `default:"no" help:"Let an hlist's growth rate and half-mass time stand for the trees', or one definition of mass for another"`
}

// Fitted chooses what a network learns from.
type Fitted struct {
	FitRedshifts []float64 `default:"0,0.1,0.2,0.5,1,2,3,4,6,8" in:"(-1,100]" help:"Snapshots to take; by default those of trees that are nearest to these, or all of HaloFiles"`
}

// Written chooses the catalogues to write.
type Written struct {
	OutputRedshifts []float64 `default:"0,0.1,0.2,0.5,1,2,3,4,6,8" in:"(-1,100]" help:"Redshifts of a mock, or snapshots to take; by default those of trees that are nearest to these, or all of HaloFiles"`
}

// Spectrum sets Eisenstein and Hu's matter spectrum.
type Spectrum struct {
	Sigma8        float64 `default:"0.8288" in:"[0.3,2]" help:"Amplitude of the matter spectrum"`
	SpectralIndex float64 `default:"0.9611" in:"[0.5,1.5]" help:"Its primordial slope"`
}

// Mock sets the synthetic box.
type Mock struct {
	MockMassLimit float64 `default:"10.35" unit:"log Msun" in:"[9,14.5]" help:"Least peak mass of a halo"`
}

// Suite sets mocks of other cosmologies.
type Suite struct {
	NeutrinoMass float64 `default:"0" unit:"eV" in:"[0,0.6]" help:"Sum of three equal masses, which are part of Omega0; Sigma8 is the amplitude without them"`
	MockBoxes    int     `default:"0" in:"[0,100000]" help:"Make this many boxes of hosts for simulate instead, with cosmologies from Priors"`
	MockLattice  int     `default:"128" in:"[16,512]" help:"Most cells along a side of the density field, in those and in a box of up to 500 Mpc"`
}

// Emerge holds the parameters of EMERGE's equations (Moster et al. 2021, Table 2).
type Emerge struct {
	EffMassPeak        float64 `key:"Eff_MassPeak" default:"11.34829" unit:"log Msun" in:"[8,16]" help:"M0, halo mass of the greatest efficiency"`
	EffMassPeakZ       float64 `key:"Eff_MassPeak_Z" default:"0.654238" unit:"dex" in:"[-10,10]" help:"Mz, its evolution"`
	EffNormalisation   float64 `key:"Eff_Normalisation" default:"0.00901" in:"[0,1]" help:"epsilon0, that efficiency"`
	EffNormalisationZ  float64 `key:"Eff_Normalisation_Z" default:"0.596666" in:"[-2,2]" help:"epsilonz, its evolution"`
	EffLowMassSlope    float64 `key:"Eff_LowMassSlope" default:"3.094621" in:"[0,10]" help:"beta0, slope below M0"`
	EffLowMassSlopeZ   float64 `key:"Eff_LowMassSlope_Z" default:"-2.019841" in:"[-10,10]" help:"betaz, its evolution"`
	EffHighMassSlope   float64 `key:"Eff_HighMassSlope" default:"1.107304" in:"[0,10]" help:"gamma0, slope above M0"`
	EffHighMassSlopeZ  float64 `key:"Eff_HighMassSlope_Z" default:"0" in:"[-10,10]" help:"gammaz, its evolution"`
	FractionEscapeICM  float64 `key:"Fraction_Escape_ICM" default:"0.562183" in:"[0,1]" help:"Share of a merging satellite's stars that escapes"`
	FractionStripping  float64 `key:"Fraction_Stripping" default:"0.004015" in:"[0,1]" help:"Share of its peak mass at which a halo loses its galaxy"`
	TimescaleQuenching float64 `key:"Timescale_Quenching" default:"4.461039" in:"[0,1e6]" help:"tau0, dynamical times from peak mass to quenching"`
	SlopeQuenching     float64 `key:"Slope_Quenching" default:"0.346817" in:"[-10,10]" help:"taus, how much longer small galaxies take"`
}

// emergeOnly lists EMERGE's keys that mean nothing here, beside the ranges of its own fit,
// which are its parameters' names with "_Range".
var emergeOnly = []string{
	"UniversesInParallel", "NumFilesInParallel", "Verbose", "MaxMemSize", "BufferSize", "UnitTime_in_yr", "UnitMass_in_Msun",
	"NumberOfMCMCWalkers", "MCMCScaleParameter", "ChainTemperature", "MCMCseed", "NumOutputFiles", "OutputFormat",
	"Decay_Quenching", "MainBranchMasses", "MainBranchBinSize", "MainBranchMassType", "MainBranchRedshift",
}
