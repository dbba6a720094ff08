package params

// Learning holds the keys of choosing a network, and of inference.
type Learning struct {
	Architectures `for:"search"`
	Inference     `for:"infer"`
	Prior         `for:"infer simulate mock"`
}

// Architectures sets the networks that search compares.
type Architectures struct {
	SearchLayers    string  `default:"2x8,4x8,6x8,8x8,2x16,4x16,6x16,8x16,2x16+4x8,4x16+2x8,6x16+2x8,4x16+2x8-S" help:"Comma-separated values of Layers to try"`
	SearchTolerance float64 `default:"0.02" in:"[0,inf)" help:"The smallest network is chosen whose error exceeds the least by at most this share"`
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
}

// Prior states what is believed of the parameters before any data.
type Prior struct {
	Priors string `help:"One for each parameter, as in uniform(-1,1),normal(0,0.3),loguniform(0.25,4); each may follow a name and a colon"`
}
