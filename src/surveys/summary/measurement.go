package summary

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/suite"
)

// Measurement records all that bears on the meaning of the plan's numbers, for a table of them.
func (p *Plan) Measurement(rows [][]float64) (*suite.Measurement, error) {
	m := &suite.Measurement{Keys: map[string]string{"the geometry": "a periodic box"}}
	table, err := table.Exact(p.Names(), rows)
	if err == nil {
		m.Table, err = suite.Digest(bytes.NewReader(table))
	}
	if err != nil {
		return nil, err
	}
	if p.NeedsSpectra() {
		m.Keys["KBins"] = rounded(p.keys.KBins...)
		m.Keys["MeshOversampling"] = rounded(p.keys.MeshOversampling)
	}
	if p.FindsVoids() {
		m.Keys["VoidRadiusBins"] = rounded(p.keys.VoidRadiusBins...)
		m.Keys["VoidTracers"] = fmt.Sprint(p.keys.VoidTracers)
	}
	if p.survey == nil {
		m.Keys["BoxSize"] = fmt.Sprintf("%.4g", p.boxSize)
		return m, nil
	}
	return m, p.describeSurvey(m.Keys)
}

func (p *Plan) describeSurvey(keys map[string]string) error {
	s := p.survey
	keys["the geometry"] = "a survey"
	keys["RedshiftRange"] = rounded(s.RedshiftRange...)
	keys["FiducialOmega0"] = rounded(s.FiducialOmega0)
	keys["VoidRedshiftBins"] = rounded(s.VoidRedshiftBins...)
	files := map[string][]string{"MaskFile": {s.MaskFile}, "VetoFiles": s.Vetoes}
	if p.NeedsSpectra() {
		keys["FKPPower"] = rounded(s.FKPPower)
	}
	if p.FindsVoids() {
		keys["FootprintNside"] = fmt.Sprint(s.FootprintNside)
	}
	if p.NeedsSpectra() || p.FindsVoids() {
		files["DensityFile"] = []string{s.DensityFile}
		files["RandomFile"] = []string{s.RandomFile}
		if s.RandomFile == "" {
			keys["RandomFactor"] = rounded(s.RandomFactor)
		}
	}
	for key, paths := range files {
		var digests []string
		for _, path := range paths {
			if path == "" {
				continue
			}
			digest, err := suite.FileDigest(path)
			if err != nil {
				return err
			}
			digests = append(digests, digest)
		}
		slices.Sort(digests)
		keys[key] = strings.Join(digests, ",")
	}
	return nil
}

// rounded gives the edges of lin:0:1:10 as it does the same ones typed out.
func rounded(values ...float64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.6g", values), "[]"), " ", ",")
}
