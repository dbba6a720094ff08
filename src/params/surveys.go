package params

// Surveys holds the keys of simulated surveys.
type Surveys struct{}
