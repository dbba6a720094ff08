package params

// Prior states what is believed of the parameters before any data.
type Prior struct {
	Priors string `help:"One for each parameter, as in uniform(-1,1),normal(0,0.3),loguniform(0.25,4); each may follow a name and a colon"`
}

// Simulate sets the table of simulations.
type Simulate struct {
	BoxTable        string `help:"A CSV with a row per halo box: the column HaloFiles, and one for each of its parameters; or else give HaloFiles"`
	Simulations     int    `default:"1000" in:"[1,1e6]" help:"Rows of the table, shared evenly among the boxes"`
	GalaxyModel     string `default:"hod" in:"hod network labels" help:"Galaxies come from the halo occupation, from ModelFile, or from the boxes' own stellar masses"`
	SavedCatalogues int    `default:"0" in:"[0,1000]" help:"Also write the galaxies of this many simulations, from the first on"`

	AllowRepeatedVolume bool `default:"no" help:"Go on with boxes so small that over a tenth of the survey repeats another part"`
	AllowOtherRedshifts bool `default:"no" help:"Go on with snapshots far from the survey's redshifts, or periodic boxes at several"`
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

	AllowFewGalaxies      bool `default:"no" help:"Measure simulations with too few galaxies for DensityFile, and catalogues of under ten"`
	AllowRepeatedGalaxies bool `default:"no" help:"Go on with a table in which many galaxies or randoms have the very same position"`
	AllowOtherRandoms     bool `default:"no" help:"Go on with randoms that do not cover the sky and the redshifts as the galaxies do"`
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

// Inference names the simulations and the observation, and sets the estimator.
type Inference struct {
	ParameterTable   string    `help:"Text or .npy, with a row of parameters for each simulation; by default the folder's parameters.csv"`
	SummaryTable     string    `help:"The same for their summaries; by default the folder's summaries.csv"`
	GroupTable       string    `help:"A label for each simulation; those that share one are held out together. With the folder's tables, its groups.csv"`
	ObservedSummary  string    `help:"A row of summaries for each observation; by default the folder's observed.csv"`
	InferParameters  string    `help:"Comma-separated names or numbers (from 1) of the parameters to infer; by default all that have a prior"`
	Compression      string    `default:"auto" in:"auto linear none" help:"Of the summaries; auto compresses more than 16"`
	InferMembers     int       `default:"0" in:"[0,64]" help:"Estimators in the ensemble; 0 takes four for under 5,000 groups of simulations, and else two"`
	InferLayers      []float64 `default:"16,16,16,16" in:"[1,1024]" help:"Nodes in each hidden layer of its networks"`
	InferEpochs      int       `default:"0" in:"[0,1e6]" help:"Most passes over the simulations; 0 suits it to their number"`
	PosteriorSamples int       `default:"10000" in:"[100,1e6]" help:"Rows of samples.csv"`

	AllowOutside          bool `default:"no" help:"Go on with an observation that lies outside the simulations"`
	AllowUncalibrated     bool `default:"no" help:"Go on with posteriors that fail their test, or have too few independent samples"`
	AllowFewGroups        bool `default:"no" help:"Go on with under 50 groups of simulations, which give too narrow intervals"`
	AllowUninformative    bool `default:"no" help:"Go on with summaries that tell nothing of the parameters"`
	AllowOtherMeasurement bool `default:"no" help:"Go on with an observation that was measured with other keys than the simulations"`
}
