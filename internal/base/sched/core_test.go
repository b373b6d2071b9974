package sched

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLongYieldsToTheKernelAreRationed(t *testing.T) {
	const turn, turns = 200 * time.Microsecond, 10_000
	timeLost := func(each time.Duration) (lost time.Duration) {
		var b backoff
		for worked := time.Duration(0); worked < turns*turn; worked += turn {
			b.try(func() { lost += each }, func() time.Duration { return worked + lost })
		}
		return lost
	}
	assert.Equal(t, turns*longYield/2, timeLost(longYield/2))
	assert.InEpsilon(t, turns*turn/pauseFactor, timeLost(4*time.Millisecond), 0.1)
}

func TestARareLongYieldStopsNoOther(t *testing.T) {
	var b backoff
	now, yields := time.Minute, 0
	for range 10 {
		b.try(func() { now, yields = now+4*time.Millisecond, yields+1 }, func() time.Duration { return now })
	}
	assert.Equal(t, 3, yields)
}
