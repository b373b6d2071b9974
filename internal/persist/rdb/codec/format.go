package codec

import "fmt"

// A Format is a choice of how to write a file.
type Format struct {
	Version int
	// Compact holds sparse bitmaps in a form that only Bitloom loads.
	Compact bool
	// NamesCold leaves the cold chunks of bitmaps in their files, which it names.
	NamesCold bool
}

// Valkey numbers its versions apart from Redis's.
const (
	valkeyVersion       = 80 // Valkey 9.0; earlier ones write Redis's version 11
	newestValkeyVersion = 81 // Valkey 9.2
)

// IsValkey reports whether a version is one of Valkey's own.
func IsValkey(version int) bool { return version >= valkeyVersion && version <= newestValkeyVersion }

// An UnsupportedError reports sound data of a kind that Bitloom cannot hold.
type UnsupportedError struct{ Type string }

func (x *UnsupportedError) Error() string { return "unsupported type: " + x.Type }

// Unsupported returns an UnsupportedError.
func Unsupported(format string, args ...any) error {
	return &UnsupportedError{fmt.Sprintf(format, args...)}
}
