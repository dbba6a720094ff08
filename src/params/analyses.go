package params

// Analyses holds the keys of the paper's analyses.
type Analyses struct{}
