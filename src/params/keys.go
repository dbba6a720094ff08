// Package params declares every parameter key, and reads them from EMERGE's kind of parameter
// file and from the command line.
package params

// Parameters holds every key. A field's name is its key, and its tags are the only declaration
// of its default, unit, allowed values and help. An `in` tag lists words or gives an interval.
// A number without a default is NaN until it is given. A group's `for` tag names its commands.
type Parameters struct {
	General      `for:"all"`
	Accelerator  `for:"train fit loss populate cluster pairs search"`
	Restart      `for:"train fit cluster search simulate"`
	Simulation   `for:"mock features train fit loss populate cluster pairs importance search relations paper simulate summarise"`
	Input        `for:"features train fit loss populate cluster importance search relations paper simulate"`
	Fitted       `for:"train fit loss importance search relations paper"`
	Written      `for:"mock features populate paper"`
	Model        `for:"fit loss populate relations report simulate"`
	Observations `for:"fit loss paper"`
	Scatter      `for:"mock features fit loss populate cluster"`
	Loss         `for:"mock fit loss"`
	Training     `for:"train fit search"`
	Search       `for:"fit"`
	Populate     `for:"populate"`
	Cluster      `for:"cluster"`
	Points       `for:"pairs"`
	Binning      `for:"cluster pairs"`
	Spectrum     `for:"mock cluster"`
	Mock         `for:"mock"`
	Emerge       `for:"mock features train fit loss populate importance search relations"`

	// These hold further groups.
	Analyses
	Learning
	Surveys

	// File is the parameter file that was read, if any, and Ignored lists its keys that only EMERGE uses.
	File    string
	Ignored []string
}

// General says where and how a command runs.
type General struct {
	OutputDir string `default:"output" help:"Results go to OutputDir/ModelName/"`
	ModelName string `default:"galaxynet" help:"Name of the folder of results, which commands share"`
	Seed      int64  `default:"1" help:"Seed of every random draw"`
	Threads   int    `default:"0" in:"[0,1024]" help:"Threads per rank; 0 takes the cores that the rank has"`
	Kernel    string `default:"auto" in:"auto avx512 avx2 go" help:"Instruction set; auto takes the fastest"`
}

// Accelerator chooses where the heavy work runs.
type Accelerator struct {
	Device string `default:"auto" in:"auto cpu cuda" help:"auto takes a GPU if every rank finds one"`
}

// Restart sets when work that can be resumed is saved and stopped.
type Restart struct {
	TimeLimit          float64 `unit:"s" in:"[0,inf)" help:"Save and stop before this much time has passed"`
	CheckpointInterval float64 `default:"60" unit:"s" in:"[0,inf)" help:"Time between checkpoints"`
}

// Simulation describes the box. Values that are not given come from the catalogues' headers.
type Simulation struct {
	HubbleParam     float64 `in:"(0,2]" help:"h; from the headers, or 0.6777 in a mock"`
	Omega0          float64 `in:"(0,1]" help:"Matter density; from the headers, or 0.307 in a mock"`
	OmegaLambda     float64 `in:"[0,1)" help:"Dark energy density; from the headers, or 1 - Omega0 in a mock"`
	OmegaBaryon     float64 `in:"(0,1]" help:"Baryon density, for labels; from the headers, or else the paper's share of Omega0"`
	BoxSize         float64 `unit:"Mpc/h" in:"(0,1e9]" help:"Side of the box; from the headers, or 200 Mpc in a mock"`
	UnitLengthInMpc float64 `key:"UnitLength_in_Mpc" default:"1" in:"(0,inf)" help:"BoxSize is in this many Mpc/h"`
}

// Input names the haloes.
type Input struct {
	HaloFiles      string  `help:"Comma-separated globs of catalogues: Consistent Trees', Rockstar's, CosmoSim's, EMERGE's or GalaxyNet's"`
	TreefileName   string  `help:"Comma-separated globs of merger trees: Consistent Trees' or EMERGE's; unused if HaloFiles is given"`
	ScaleFactor    float64 `in:"(0,100]" help:"Of a catalogue that does not state it"`
	Orphans        bool    `default:"yes" help:"Keep the galaxies of haloes that the simulation has lost"`
	MixDefinitions bool    `default:"no" help:"Let an hlist's growth rate and half-mass time stand for the trees', or the reverse"`
}

// Fitted chooses what a network learns from.
type Fitted struct {
	FitRedshifts []float64 `default:"0,0.1,0.2,0.5,1,2,3,4,6,8" in:"(-1,100]" help:"From trees, the snapshots nearest to these are taken"`
}

// Written chooses the catalogues to write.
type Written struct {
	OutputRedshifts []float64 `default:"0,0.1,0.2,0.5,1,2,3,4,6,8" in:"(-1,100]" help:"Redshifts of a mock; from trees, the snapshots nearest to these are taken"`
}

// Model names a stored network.
type Model struct {
	ModelFile string `help:"A model. Without one, fit trains first, loss scores the labels, and later commands take the folder's model.json"`
}

// Observations names the files to fit. One that is not given is not fitted.
type Observations struct {
	SMFfileName   string `help:"Observed stellar mass functions"`
	FQfileName    string `help:"Observed quenched fractions"`
	SSFRfileName  string `help:"Observed specific star formation rates"`
	CSFRDfileName string `help:"Observed cosmic star formation rate densities"`
	WPfileName    string `help:"Observed projected correlation functions"`
}

// Scatter says how galaxies are observed.
type Scatter struct {
	ObservationError0  float64 `key:"Observation_Error_0" default:"0.08" unit:"dex" in:"[0,1]" help:"Error of an observed mass or SFR at z = 0"`
	ObservationErrorZ  float64 `key:"Observation_Error_z" default:"0.06" unit:"dex" in:"[0,0.25]" help:"Its growth per unit of redshift, up to z = 4"`
	QuenchingThreshold float64 `key:"Quenching_Threshold" default:"0.5" in:"(0,100]" help:"A galaxy is quenched if its sSFR times the age of the universe is below this"`
}

// Loss sets the cells and their errors.
type Loss struct {
	MstarMin         float64 `key:"Mstar_min" default:"6.8" unit:"log Msun" in:"[3,14]" help:"Lowest edge of the mass bins"`
	MstarMax         float64 `key:"Mstar_max" default:"12.4" unit:"log Msun" in:"[3,14]" help:"No mass bin ends above this"`
	DeltaMstar       float64 `key:"Delta_Mstar" default:"0.4" unit:"dex" in:"[0.01,10]" help:"Width of the mass bins"`
	GlobalSigmaSMFLZ float64 `key:"Global_Sigma_SMF_LZ" default:"0.15" unit:"dex" in:"[0,inf)" help:"Added to each SMF point's error, at z <= 0.1"`
	GlobalSigmaSMFHZ float64 `key:"Global_Sigma_SMF_HZ" default:"0.3" unit:"dex" in:"[0,inf)" help:"The same at higher redshift"`
	GlobalSigmaFQ    float64 `key:"Global_Sigma_FQ" default:"0.1" in:"[0,inf)" help:"Added to each quenched fraction's error"`
	GlobalSigmaSSFR  float64 `key:"Global_Sigma_SSFR" default:"0.15" unit:"dex" in:"[0,inf)" help:"Added to each sSFR point's error"`
	GlobalSigmaCSFRD float64 `key:"Global_Sigma_CSFRD" default:"0.1" unit:"dex" in:"[0,inf)" help:"Added to each CSFRD point's error"`
	GlobalSigmaWP    float64 `key:"Global_Sigma_WP" default:"0.4" in:"[0,inf)" help:"Share of each wp cell's value that is added to its error"`
	WPMstarMin       float64 `key:"WP_Mstar_min" default:"9.6" unit:"log Msun" help:"wp samples that start below this are left out"`
	WPRMin           float64 `key:"WP_rmin" default:"0.01" unit:"Mpc" in:"[1e-6,inf)" help:"Lowest edge of the bins in rp"`
	WPRMax           float64 `key:"WP_rmax" default:"50" unit:"Mpc" in:"(0,inf)" help:"No bin in rp ends above this, or above a third of the box"`
	WPDeltaLogR      float64 `key:"WP_Delta_logr" default:"0.3" unit:"dex" in:"[0.01,10]" help:"Width of the bins in rp"`
}

// Training sets the network and how it learns the labels.
type Training struct {
	Layers        string  `default:"4x16+2x8" help:"Hidden layers, as count x nodes joined by +; a final -S makes a plain stack"`
	Features      string  `help:"Comma-separated inputs; by default all that the haloes have but Halo_radius and Halo_spin"`
	TrainEpochs   int     `default:"100" in:"[1,1e6]" help:"Most passes over the training set"`
	TrainPatience int     `default:"20" in:"[1,1e6]" help:"Stop after this many epochs without a lower validation error"`
	TrainSchedule string  `default:"cosine" in:"cosine constant" help:"Course of the learning rate; cosine also standardises the inputs"`
	TrainThinning int     `default:"8000" in:"[0,1e9]" help:"Examples per 0.1 dex of stellar mass; 0 takes every halo once"`
	LearningRate  float64 `default:"0.005" in:"(0,1]" help:"Adam's greatest step size"`
	BatchSize     int     `default:"1024" in:"[1,1e6]" help:"Examples in a step, rounded to a multiple of 128"`
}

// Search sets the fit to the observations.
type Search struct {
	Optimiser       string    `in:"gradient swarm" help:"L-BFGS with a restraint, or the paper's particle swarm; by default gradient, unless a Swarm key is given"`
	Ensemble        int       `default:"0" in:"[0,200]" help:"Refits to perturbed observations, whose spread is the uncertainty; 20 is usual"`
	CrossValidation int       `default:"0" in:"[0,100]" help:"Folds of cells to hold out in turn, each costing a fit; 5 is usual"`
	Restraint       []float64 `default:"1" in:"[0,1e6]" help:"Strength of the prior that keeps galaxies near the starting model's; of several, cross-validation chooses"`
	GradientSteps   int       `default:"8" in:"[1,1e6]" help:"Steps of L-BFGS, each of up to 48 evaluations and one exact loss"`
	SwarmParticles  int       `default:"50" in:"[2,10000]" help:"Particles in the swarm"`
	SwarmSteps      int       `default:"60" in:"[1,1e6]" help:"Most steps"`
	SwarmStop       float64   `default:"0.5" in:"[0,inf)" help:"Stop when the mean loss changes by less than this; 0 runs every step"`
	SwarmSpread     float64   `default:"0.3" unit:"dex" in:"(0,10]" help:"How far the first particles' galaxies lie from the starting model's, rms"`
	Thinning        int       `default:"400" in:"[0,1e9]" help:"Haloes kept per 0.1 dex of peak mass and snapshot while searching; 0 is exact"`
}

// Populate sets what populate writes.
type Populate struct {
	OutputMassThreshold float64 `unit:"log Msun" help:"Leave out galaxies below this true stellar mass"`
	OutputFields        string  `help:"Comma-separated fields to write; by default all. cluster needs Stellar_mass, SFR, X_pos, Y_pos, Z_pos and Z_vel"`
}

// Cluster sets what cluster measures.
type Cluster struct {
	ClusterMassBins    []float64 `unit:"log Msun" in:"[0,16]" help:"Edges in true stellar mass; by default six bins where the box is complete and the model valid"`
	ClusterStatistics  string    `default:"xi_r,xi_s,wp" help:"Which to measure; the bias needs xi_r"`
	RpBins             []float64 `unit:"Mpc/h" in:"[0,inf)" help:"Edges for wp; by default 0.1 to 32, or to a third of the box"`
	JackknifeDivisions int       `default:"4" in:"[2,8]" help:"Regions along each side of the box"`
	SpectrumFile       string    `help:"Today's linear matter spectrum, as rows of k [h/Mpc] and P [(Mpc/h)^3]; by default Eisenstein and Hu's"`
	SurveyArea         float64   `unit:"deg^2" in:"(0,41253]" help:"Of a survey whose cosmic variance is wanted"`
	SurveyRedshifts    []float64 `in:"[0,20]" help:"The two ends of its slice"`
}

// Points names what pairs counts.
type Points struct {
	PointFile string `help:"Text rows of x y z, or an N x 3 .npy, in the unit of BoxSize"`
	CrossFile string `help:"Other points to pair them with"`
	Statistic string `default:"xi" in:"xi wp smu" help:"xi(r), wp(rp) or xi(s, mu), with the line of sight along z"`
}

// Binning sets the bins of separation: in Mpc/h for cluster, and in the unit of BoxSize for pairs.
type Binning struct {
	Bins   []float64 `in:"[0,inf)" help:"Edges; for cluster by default 0.125 to 150 Mpc/h, or to a third of the box"`
	PiMax  float64   `in:"(0,inf)" help:"Greatest separation along z in wp; for cluster by default 40 Mpc/h"`
	MuBins int       `default:"20" in:"[1,1000]" help:"Equal bins in mu from 0 to 1"`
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

// Emerge holds the parameters of EMERGE's equations (Moster et al. 2021, Table 2).
type Emerge struct {
	EffMassPeak        float64 `key:"Eff_MassPeak" default:"11.34829" unit:"log Msun" in:"[8,16]" help:"M0, halo mass of the greatest efficiency"`
	EffMassPeakZ       float64 `key:"Eff_MassPeak_Z" default:"0.654238" unit:"dex" help:"Mz, its evolution"`
	EffNormalisation   float64 `key:"Eff_Normalisation" default:"0.00901" in:"[0,inf)" help:"epsilon0, that efficiency"`
	EffNormalisationZ  float64 `key:"Eff_Normalisation_Z" default:"0.596666" help:"epsilonz, its evolution"`
	EffLowMassSlope    float64 `key:"Eff_LowMassSlope" default:"3.094621" help:"beta0, slope below M0"`
	EffLowMassSlopeZ   float64 `key:"Eff_LowMassSlope_Z" default:"-2.019841" help:"betaz, its evolution"`
	EffHighMassSlope   float64 `key:"Eff_HighMassSlope" default:"1.107304" help:"gamma0, slope above M0"`
	EffHighMassSlopeZ  float64 `key:"Eff_HighMassSlope_Z" default:"0" help:"gammaz, its evolution"`
	FractionEscapeICM  float64 `key:"Fraction_Escape_ICM" default:"0.562183" in:"[0,1]" help:"Share of a merging satellite's stars that escapes"`
	FractionStripping  float64 `key:"Fraction_Stripping" default:"0.004015" in:"[0,1]" help:"Share of its peak mass at which a halo loses its galaxy"`
	TimescaleQuenching float64 `key:"Timescale_Quenching" default:"4.461039" in:"[0,inf)" help:"tau0, dynamical times from peak mass to quenching"`
	SlopeQuenching     float64 `key:"Slope_Quenching" default:"0.346817" help:"taus, how much longer small galaxies take"`
}

// emergeOnly lists EMERGE's keys that mean nothing here, beside the ranges of its own fit,
// which are its parameters' names with "_Range".
var emergeOnly = []string{
	"UniversesInParallel", "NumFilesInParallel", "Verbose", "MaxMemSize", "BufferSize", "UnitTime_in_yr", "UnitMass_in_Msun",
	"NumberOfMCMCWalkers", "MCMCScaleParameter", "ChainTemperature", "MCMCseed", "NumOutputFiles", "OutputFormat",
	"Decay_Quenching", "MainBranchMasses", "MainBranchBinSize", "MainBranchMassType", "MainBranchRedshift",
}
