//go:build !invariants

package invariants

// On reports whether the program was built with the tag.
const On = false
