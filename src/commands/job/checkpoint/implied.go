package checkpoint

// implied is the value that a key had in a run whose checkpoint does not name it.
//
// The release 4c965b2 left out the keys that were at their defaults, and these are its defaults: they must not follow
// a later change. A new key goes here too, with the value at which a run behaves as it did before there was that key.
var implied = Settings{
	// General
	"Seed": "1",

	// Simulation
	"UnitLength_in_Mpc": "1",

	// Input
	"Orphans":        "yes",
	"MixDefinitions": "no",

	// Scatter
	"Observation_Error_0": "0.08",
	"Observation_Error_z": "0.06",
	"Quenching_Threshold": "0.5",

	// Loss
	"Mstar_min":           "6.8",
	"Mstar_max":           "12.4",
	"Delta_Mstar":         "0.4",
	"Global_Sigma_SMF_LZ": "0.15",
	"Global_Sigma_SMF_HZ": "0.3",
	"Global_Sigma_FQ":     "0.1",
	"Global_Sigma_SSFR":   "0.15",
	"Global_Sigma_CSFRD":  "0.1",
	"Global_Sigma_WP":     "0.4",
	"WP_Mstar_min":        "9.6",
	"WP_rmin":             "0.01",
	"WP_rmax":             "50",
	"WP_Delta_logr":       "0.3",

	// Training
	"Layers":        "4x16+2x8",
	"TrainEpochs":   "100",
	"TrainPatience": "20",
	"TrainSchedule": "cosine",
	"TrainThinning": "8000",
	"LearningRate":  "0.005",
	"BatchSize":     "1024",

	// Optimisation
	"Optimiser":       "swarm", // a fit by gradients stated its optimiser, and a swarm did not
	"Ensemble":        "0",
	"CrossValidation": "0",
	"Restraint":       "1",
	"GradientSteps":   "8",
	"SwarmParticles":  "50",
	"SwarmSteps":      "60",
	"SwarmStop":       "0.5",
	"SwarmSpread":     "0.3",
	"Thinning":        "400",

	// Cluster
	"ClusterStatistics":  "xi_r,xi_s,wp",
	"JackknifeDivisions": "4",

	// Binning
	"MuBins": "20",

	// Spectrum
	"Sigma8":        "0.8288",
	"SpectralIndex": "0.9611",

	// Emerge
	"Eff_MassPeak":        "11.34829",
	"Eff_MassPeak_Z":      "0.654238",
	"Eff_Normalisation":   "0.00901",
	"Eff_Normalisation_Z": "0.596666",
	"Eff_LowMassSlope":    "3.094621",
	"Eff_LowMassSlope_Z":  "-2.019841",
	"Eff_HighMassSlope":   "1.107304",
	"Eff_HighMassSlope_Z": "0",
	"Fraction_Escape_ICM": "0.562183",
	"Fraction_Stripping":  "0.004015",
	"Timescale_Quenching": "4.461039",
	"Slope_Quenching":     "0.346817",

	// Architectures
	"SearchLayers":    "2x8,4x8,6x8,8x8,2x16,4x16,6x16,8x16,2x16+4x8,4x16+2x8,6x16+2x8,4x16+2x8-S",
	"SearchTolerance": "0.02",

	// Simulate
	"Simulations":     "1000",
	"GalaxyModel":     "hod",
	"SavedCatalogues": "0",

	// Occupation
	"HOD_LogMmin":           "12.9",
	"HOD_Sigma":             "0.4",
	"HOD_LogM0":             "13.1",
	"HOD_LogM1":             "14.1",
	"HOD_Alpha":             "1",
	"HOD_MuMmin":            "0",
	"HOD_MuM1":              "0",
	"HOD_PivotRedshift":     "0.53",
	"HOD_AssemblyBias":      "0",
	"HOD_AssemblySplit":     "0.5",
	"HOD_AssemblyProperty":  "Concentration",
	"HOD_CentralVelocity":   "0",
	"HOD_SatelliteVelocity": "1",

	// Sample
	"SampleScatter": "0",

	// Selection
	"RandomFactor":    "20",
	"FiducialOmega0":  "0.31",
	"FKPPower":        "10000",
	"CollisionAngle":  "62",
	"CollisionChance": "0.6",
	"FootprintNside":  "0",

	// Summary
	"Summaries": "density,power,voids,cross",
	"KBins": "0.01,0.019999999999999997,0.03,0.039999999999999994,0.049999999999999996,0.05999999999999999," +
		"0.06999999999999999,0.07999999999999999,0.08999999999999998,0.09999999999999998,0.10999999999999997," +
		"0.11999999999999998,0.12999999999999998,0.13999999999999999,0.15",
	"Multipoles":       "0,2",
	"MeshOversampling": "2",
	"VoidRadiusBins":   "30,35,40,45,50,55,60,65,70,75,80",
	"CrossVoidRadii":   "30,40,50",
	"VoidTracers":      "0",
}
