package params

// Forest sets the random forests. The defaults are the paper's.
type Forest struct {
	ForestTrees      int       `default:"96" in:"[1,10000]" help:"Trees in the forest that ranks the features"`
	ForestFeatures   int       `default:"10" in:"[1,10]" help:"Features drawn at each split"`
	ForestMinSplit   int       `default:"6" in:"[2,1e9]" help:"Fewest haloes in a node that is split"`
	ForestBootstrap  bool      `default:"no" help:"Grow each tree on a resampling of the haloes"`
	ForestHaloes     int       `default:"6000000" in:"[100,2e8]" help:"Of more haloes than this, about so many are drawn; 80% train and 10% validate"`
	ForestRemoval    bool      `default:"yes" help:"Remove the features one by one"`
	ForestRows       bool      `default:"no" help:"Write the scaled rows as .npy, for other programs"`
	ForestGrid       string    `default:"show" in:"show adopt skip" help:"The grid search; adopt lets its best settings rank the features"`
	ForestUnlabelled bool      `default:"no" help:"Rank the features of haloes without labels, by those of the published relations"`
	GridHaloes       int       `default:"20000" in:"[10,2e8]" help:"Training haloes in the grid search"`
	GridTrees        []float64 `default:"16,96,512" in:"[1,10000]" help:"Its values of ForestTrees"`
	GridFeatures     []float64 `default:"4,8,10" in:"[1,10]" help:"Its values of ForestFeatures"`
	GridMinSplits    []float64 `default:"4,6,8" in:"[2,1e9]" help:"Its values of ForestMinSplit; each is tried with and without a bootstrap"`
}

// Relations sets the bins of the galaxy-halo relations.
type Relations struct {
	RelationMinGalaxies int `default:"10" in:"[2,1e9]" help:"A bin of 0.2 dex in peak mass with fewer galaxies is a gap"`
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
	ClusterLabels      bool      `default:"no" help:"Measure the haloes' own stellar masses, and not the galaxies of populate"`
	MixModels          bool      `default:"no" help:"Measure catalogues together although they are not known to be of one model"`
	RpBins             []float64 `unit:"Mpc/h" in:"[0,inf)" help:"Edges for wp; by default 0.1 to 32, or to a third of the box"`
	JackknifeDivisions int       `default:"4" in:"[2,8]" help:"Regions along each side of the box"`
	SpectrumFile       string    `help:"Today's linear matter spectrum, as rows of k [h/Mpc] and P [(Mpc/h)^3]; by default Eisenstein and Hu's"`
	SurveyArea         float64   `unit:"deg^2" in:"(0,41253]" help:"Of a survey whose cosmic variance is wanted"`
	SurveyRedshifts    []float64 `in:"[0,20]" help:"The two ends of its slice"`
}

// Points names what pairs counts.
type Points struct {
	PointFile  string `help:"Text or .npy with rows that begin x y z, or text whose header names those, in the unit of BoxSize"`
	CrossFile  string `help:"Other points to pair them with"`
	Statistic  string `default:"xi" in:"xi wp smu" help:"xi(r), wp(rp) or xi(s, mu), with the line of sight along z"`
	PartialBox bool   `default:"no" help:"Count points that fill only a part of the box; the correlation is then nan"`
}

// Binning sets the bins of separation: in Mpc/h for cluster, and in the unit of BoxSize for pairs.
type Binning struct {
	Bins   []float64 `in:"[0,inf)" bins:"100000" help:"Edges; for cluster by default 0.125 to 150 Mpc/h, or to a third of the box"`
	PiMax  float64   `in:"(0,inf)" help:"Greatest separation along z in wp; for cluster by default 40 Mpc/h, or a third of the box"`
	MuBins int       `default:"20" in:"[1,1000]" help:"Equal bins in mu from 0 to 1"`
}
