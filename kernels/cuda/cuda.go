// Package cuda holds the CUDA kernels, which package device launches.
package cuda

import _ "embed"

// Fatbin is kernels.cu, compiled by `make kernels` for sm_70, sm_80 and sm_90, with PTX for later cards.
//
//go:embed kernels.fatbin
var Fatbin string
