package params

// Learning holds the keys of choosing a network, and of inference.
type Learning struct{}
