package config

import (
	"errors"
	"strings"

	"github.com/bitloom/bitloom/internal/base/notify"
)

// eventClasses is notify-keyspace-events, kept in the order in which Redis prints it.
// Redis leaves n, o and c out after an A though they are in force; here they stay.
type eventClasses struct{ p *string }

const (
	classesOfA   = notify.ClassesOfA
	otherClasses = "nocKEm"
	subkeyKinds  = "STIV"
)

func (f eventClasses) get() string   { return *f.p }
func (f eventClasses) takes() string { return "letters of `A" + classesOfA + otherClasses + "`" }

func (f eventClasses) set(value string) error {
	value = strings.ReplaceAll(value, "A", classesOfA)
	if strings.Trim(value, classesOfA+otherClasses+subkeyKinds) != "" {
		return errors.New("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.") //nolint:revive,staticcheck // Redis's reply
	}
	if strings.ContainsAny(value, subkeyKinds) {
		return errors.New("the letters S, T, I and V are not supported: Bitloom publishes no subkey notifications")
	}
	chosen := strings.Map(func(class rune) rune {
		if strings.ContainsRune(value, class) {
			return class
		}
		return -1
	}, classesOfA+otherClasses)
	*f.p = strings.Replace(chosen, classesOfA, "A", 1)
	return nil
}
