// Package raw views memory as bytes, to send, store or fill it without a copy.
package raw

import "unsafe"

// Bytes is the memory of some values, which must hold no pointer.
func Bytes[T comparable](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}
