package params

// Learning holds the keys of choosing a network, and of inference.
type Learning struct {
	Architectures `for:"search"`
	Prior         `for:"infer simulate"`
}

// Architectures sets the networks that search compares.
type Architectures struct {
	SearchLayers    string  `default:"2x8,4x8,6x8,8x8,2x16,4x16,6x16,8x16,2x16+4x8,4x16+2x8,6x16+2x8,4x16+2x8-S" help:"Comma-separated values of Layers to try"`
	SearchTolerance float64 `default:"0.02" in:"[0,inf)" help:"The smallest network is chosen whose error exceeds the least by at most this share"`
}

// Prior states what is believed of the parameters before any data.
type Prior struct {
	Priors string `help:"One for each parameter, as in uniform(-1,1),normal(0,0.3),loguniform(0.25,4); each may follow a name and a colon"`
}
