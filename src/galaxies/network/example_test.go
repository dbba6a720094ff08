package network_test

import (
	"fmt"

	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
)

func ExampleNew() {
	model, _ := network.New(params.Defaults().Training, schema.HaloFields, 1)
	fmt.Println(len(model.Features), "features,", len(model.Parameters), "parameters, for", network.Names(model.Targets[:]))
	// Output: 8 features, 1202 parameters, for Stellar_mass,SFR
}
