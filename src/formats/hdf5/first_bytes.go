package hdf5

import "galaxynet/src/formats/signature"

// Signature is signature.HDF5.
const Signature = signature.HDF5

// FirstBytes is signature.Read.
func FirstBytes(path string) (string, error) { return signature.Read(path) }
