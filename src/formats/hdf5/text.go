package hdf5

/*
#include <string.h>
#include <hdf5.h>

// text_attribute writes a new attribute that is a string, or else reads one into text, which stays empty
// if the dataset has no such string. It returns a negative number if it fails.
static int text_attribute(const char *path, const char *dataset, const char *name, char *text, size_t size, int writing) {
	H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
	hid_t file = H5Fopen(path, writing ? H5F_ACC_RDWR : H5F_ACC_RDONLY, H5P_DEFAULT);
	if (file < 0) return -1;
	hid_t data = H5Dopen2(file, dataset, H5P_DEFAULT), type = H5Tcopy(H5T_C_S1);
	H5Tset_size(type, size), H5Tset_strpad(type, H5T_STR_NULLPAD);
	int status = data < 0 ? -1 : 0;
	if (data >= 0 && writing) {
		hid_t scalar = H5Screate(H5S_SCALAR), attribute = H5Acreate2(data, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
		status = H5Awrite(attribute, type, text);
		H5Aclose(attribute), H5Sclose(scalar);
	} else if (data >= 0 && H5Aexists(data, name) > 0) {
		hid_t attribute = H5Aopen(data, name, H5P_DEFAULT), space = H5Aget_space(attribute);
		if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, type, text) < 0) memset(text, 0, size);
		H5Sclose(space), H5Aclose(attribute);
	}
	H5Tclose(type), H5Dclose(data);
	return H5Fclose(file) < 0 ? -1 : status;
}
*/
import "C"

import (
	"bytes"
	"fmt"
	"unsafe"
)

const longestText = 256 // bytes

func textAttribute(path, dataset, name string, text []byte, writing C.int) (succeeded bool) {
	library.Lock()
	defer library.Unlock()
	first := (*C.char)(unsafe.Pointer(&text[0]))
	return C.text_attribute(cString(path), cString(dataset), cString(name), first, C.size_t(len(text)), writing) >= 0
}

// AddText gives a dataset a new attribute, a string that is not empty.
func AddText(path, dataset, name, text string) error {
	if !textAttribute(path, dataset, name, []byte(text), 1) {
		return fmt.Errorf("cannot write the attribute %s of %s", name, path)
	}
	return nil
}

// Text reads such an attribute. It is "" if there is none, or the file is not HDF5 with that dataset.
func Text(path, dataset, name string) string {
	text := make([]byte, longestText)
	if !textAttribute(path, dataset, name, text, 0) {
		return ""
	}
	return string(bytes.TrimRight(text, "\x00"))
}
