package census

import "galaxynet/src/galaxies/powerlaw"

// Relation is a double power law at each redshift, and the trend of each parameter.
type Relation struct {
	Fits   []*Fit                     `json:"fits"`
	Trends map[string]*powerlaw.Trend `json:"evolution"`
}

// Follow gathers the fits of StellarShare or Efficiency, and follows each parameter over the redshifts at which it is
// constrained. As in the paper, only the normalisation of the efficiency may have a break.
func Follow(relation int, snapshots []*Snapshot) Relation {
	r := Relation{Trends: map[string]*powerlaw.Trend{}}
	for _, s := range snapshots {
		r.Fits = append(r.Fits, s.Fits[relation])
	}
	for parameter, name := range powerlaw.Names {
		mayBreak := relation == Efficiency && parameter == powerlaw.Normalisation
		r.Trends[name] = powerlaw.FitTrend(r.history(parameter), mayBreak)
	}
	return r
}

// history lists a parameter's values for the model, and then for each refit. All have the model's errors.
func (r Relation) history(parameter int) (data [][]powerlaw.Measurement) {
	for _, f := range r.Fits {
		if f.Parameters[powerlaw.Names[parameter]] == nil {
			continue
		}
		if data == nil {
			data = make([][]powerlaw.Measurement, len(f.Laws))
		}
		for k, law := range f.Laws {
			data[k] = append(data[k], powerlaw.Measurement{X: f.Redshift, Y: law.Values[parameter], Sigma: f.Laws[0].Errors[parameter]})
		}
	}
	return data
}
