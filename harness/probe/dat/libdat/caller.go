// Package libdat binds the DAT 2.0 consumer interface, libdat2, without cgo.
//
// The binding is written over Caller, which has one method. So the same code
// drives a library loaded in this process and one loaded on another node.
package libdat

import "unsafe"

// Caller calls a C function of libdat2, or of the C library beneath it.
type Caller interface {
	Call(function string, args ...Arg) uint64
}

// Arg is an integer, or a buffer whose address the function gets and whose
// contents it may change.
type Arg struct {
	Word   uint64 `json:"word,omitempty"`
	Buffer []byte `json:"buffer,omitempty"`
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

func word[T integer](value T) Arg {
	return Arg{Word: uint64(value)}
}

// ref passes the address of value, which must hold no Go pointers.
func ref[T any](value *T) Arg {
	return Arg{Buffer: unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))}
}

// buffer passes the address of data, or NULL if it is empty.
func buffer(data []byte) Arg {
	return Arg{Buffer: data}
}

func cString(text string) Arg {
	return Arg{Buffer: append([]byte(text), 0)}
}

var null = Arg{}
