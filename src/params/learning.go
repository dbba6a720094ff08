package params

// Learning holds the keys of choosing a network, and of inference.
type Learning struct {
	Prior `for:"infer simulate"`
}

// Prior states what is believed of the parameters before any data.
type Prior struct {
	Priors string `help:"One for each parameter, as in uniform(-1,1),normal(0,0.3),loguniform(0.25,4); each may follow a name and a colon"`
}
