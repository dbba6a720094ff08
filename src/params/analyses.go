package params

// Analyses holds the keys of the paper's analyses.
type Analyses struct {
	Forest    `for:"importance"`
	Relations `for:"relations"`
	Paper     `for:"paper"`
}

// Forest sets the random forests. The defaults are the paper's.
type Forest struct {
	ForestTrees     int       `default:"96" in:"[1,10000]" help:"Trees in the forest that ranks the features"`
	ForestFeatures  int       `default:"10" in:"[1,10]" help:"Features drawn at each split"`
	ForestMinSplit  int       `default:"6" in:"[2,1e9]" help:"Fewest haloes in a node that is split"`
	ForestBootstrap bool      `default:"no" help:"Grow each tree on a resampling of the haloes"`
	ForestHaloes    int       `default:"6000000" in:"[100,2e8]" help:"Of more haloes than this, about so many are drawn; 80% train and 10% validate"`
	ForestRemoval   bool      `default:"yes" help:"Remove the features one by one"`
	ForestRows      bool      `default:"no" help:"Write the scaled rows as .npy, for other programs"`
	ForestGrid      string    `default:"show" in:"show adopt skip" help:"The grid search; adopt lets its best settings rank the features"`
	GridHaloes      int       `default:"20000" in:"[10,2e8]" help:"Training haloes in the grid search"`
	GridTrees       []float64 `default:"16,96,512" in:"[1,10000]" help:"Its values of ForestTrees"`
	GridFeatures    []float64 `default:"4,8,10" in:"[1,10]" help:"Its values of ForestFeatures"`
	GridMinSplits   []float64 `default:"4,6,8" in:"[2,1e9]" help:"Its values of ForestMinSplit; each is tried with and without a bootstrap"`
}

// Relations sets the bins of the galaxy-halo relations.
type Relations struct {
	RelationMinGalaxies int `default:"10" in:"[2,1e9]" help:"A bin of 0.2 dex in peak mass with fewer galaxies is a gap"`
}

// Paper sets the chain of commands. Each of them takes its own keys from the same file.
type Paper struct {
	PaperSteps string `default:"importance,search,loss,fit,relations,populate,cluster,report" help:"Which of these commands to run; they keep this order"`
	LargeBox   string `help:"Parameter file of a larger box, to populate and cluster in place of the fitted one"`
}
