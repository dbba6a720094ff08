package params

// Model names a stored network.
type Model struct {
	ModelFile   string `help:"A model. Without one, fit trains first, loss scores the labels, and later commands take the folder's model.json"`
	Extrapolate bool   `default:"no" help:"Give galaxies to haloes at redshifts far from those that the model learnt; their In_range is 0"`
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

// Architectures sets the networks that search compares.
type Architectures struct {
	SearchLayers    string  `default:"2x8,4x8,6x8,8x8,2x16,4x16,6x16,8x16,2x16+4x8,4x16+2x8,6x16+2x8,4x16+2x8-S" help:"Comma-separated values of Layers to try"`
	SearchTolerance float64 `default:"0.02" in:"[0,inf)" help:"The smallest network is chosen whose error exceeds the least by at most this share"`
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
	GlobalSigmaSMFLZ float64 `key:"Global_Sigma_SMF_LZ" default:"0.15" unit:"dex" in:"[0,100]" help:"Added to each SMF point's error, at z <= 0.1"`
	GlobalSigmaSMFHZ float64 `key:"Global_Sigma_SMF_HZ" default:"0.3" unit:"dex" in:"[0,100]" help:"The same at higher redshift"`
	GlobalSigmaFQ    float64 `key:"Global_Sigma_FQ" default:"0.1" in:"[0,100]" help:"Added to each quenched fraction's error"`
	GlobalSigmaSSFR  float64 `key:"Global_Sigma_SSFR" default:"0.15" unit:"dex" in:"[0,100]" help:"Added to each sSFR point's error"`
	GlobalSigmaCSFRD float64 `key:"Global_Sigma_CSFRD" default:"0.1" unit:"dex" in:"[0,100]" help:"Added to each CSFRD point's error"`
	GlobalSigmaWP    float64 `key:"Global_Sigma_WP" default:"0.4" in:"[0,100]" help:"Share of each wp cell's value that is added to its error"`
	WPMstarMin       float64 `key:"WP_Mstar_min" default:"9.6" unit:"log Msun" in:"[0,14]" help:"wp samples that start below this are left out"`
	WPRMin           float64 `key:"WP_rmin" default:"0.01" unit:"Mpc" in:"[1e-4,1e4]" help:"Lowest edge of the bins in rp"`
	WPRMax           float64 `key:"WP_rmax" default:"50" unit:"Mpc" in:"(0,1e5]" help:"No bin in rp ends above this, or above a third of the box"`
	WPDeltaLogR      float64 `key:"WP_Delta_logr" default:"0.3" unit:"dex" in:"[0.01,10]" help:"Width of the bins in rp"`
}

// Optimisation sets the fit to the observations.
type Optimisation struct {
	Optimiser       string    `default:"gradient" in:"gradient swarm" help:"L-BFGS with a prior, or the paper's particle swarm, which the Swarm keys need"`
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
