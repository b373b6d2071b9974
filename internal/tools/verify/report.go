package verify

import (
	"errors"
	"fmt"
	"time"
)

// A verdict on a key gives way only to a later one.
type verdict int

const (
	same verdict = iota
	unsettled
	unchecked
	different
)

func (v verdict) String() string {
	return [...]string{"same", "unsettled", "unchecked", "different"}[v]
}

// A tally prints verdicts as they come, and counts them.
type tally struct {
	db        int
	keys      int
	verdicts  [different + 1]int
	libraries verdict // the worst
}

func (t *tally) report(k *key, v verdict, reason string) {
	if v > k.verdict {
		t.verdicts[k.verdict]--
		t.verdicts[v]++
		k.verdict = v
		fmt.Printf("%s db%d %q: %s\n", v, t.db, k.name, reason)
	}
}

func (t *tally) conclude() error {
	n := t.verdicts
	fmt.Printf("%d keys: %d same, %d different, %d unsettled, %d unchecked\n",
		t.keys, t.keys+n[same], n[different], n[unsettled], n[unchecked])
	switch {
	case n[different] > 0, t.libraries == different:
		return errors.New("the servers differ")
	case n[unsettled]+n[unchecked] > 0, t.libraries != same:
		return unconfirmedError{}
	}
	return nil
}

// An unconfirmedError has an exit status of its own, since a busy pair that is equal may end so.
type unconfirmedError struct{}

func (unconfirmedError) ExitStatus() int { return 3 }

func (unconfirmedError) Error() string {
	return "no difference was found, but not every key could be confirmed"
}

// obstacle says why a doubt has no verdict.
func (p *piece) obstacle() string {
	if p.rested {
		return "the replica has not caught up"
	}
	return p.name(p.place) + " keeps changing"
}

// difference says how the facts are unequal, without showing the data.
func (p *piece) difference() string {
	a, b, name := p.facts[0], p.facts[1], p.name(p.place)
	switch {
	case a.value == b.value:
		return fmt.Sprintf("%s expires %s on A and %s on B", name, when(a.expiry), when(b.expiry))
	case p.aspect == keyType && b.value == noType:
		return "only on A"
	case p.aspect == keyType && a.value == noType:
		return "only on B"
	case b.value == "":
		return name + " is only on A"
	case a.value == "":
		return name + " is only on B"
	case p.plain:
		return fmt.Sprintf("%s is %s on A and %s on B", name, a.value, b.value)
	}
	return name + " differs"
}

func when(expiry int64) string {
	if expiry == 0 {
		return "never"
	}
	return time.UnixMilli(expiry).UTC().Format("at 2006-01-02T15:04:05.000Z")
}
