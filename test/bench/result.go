package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A result is what one contender did in one row.
type result struct {
	name    string
	samples []sample
	answers []answer
}

// A sample is one round's measurement.
type sample struct {
	figure        float64       // in the measure's unit
	cpu           time.Duration // the server's; zero where it means nothing
	generatorBusy float64       // the share of the time that the generator ran
}

// An answer is a digest of the replies to one step of a row.
type answer struct {
	step   string
	digest uint64
}

func (r *result) note(step string, digest uint64) {
	r.answers = append(r.answers, answer{step, digest})
}

// noteReplies notes the digest of a recording, where it is deterministic.
func (r *result) noteReplies(step string, s *script, rec recording) {
	if !s.racy {
		r.note(step, rec.digest)
	}
}

func (r *result) noteRound(s *script, rec recording) {
	r.noteReplies(fmt.Sprint("round ", len(r.samples)+1), s, rec)
}

// agree fails unless every peer gave the first contender's answers.
func agree(results []*result) error {
	ours := results[0]
	for _, peer := range results[1:] {
		if len(ours.answers) == 0 || len(peer.answers) != len(ours.answers) {
			return fmt.Errorf("%s gave %d answers and %s %d", ours.name, len(ours.answers), peer.name, len(peer.answers))
		}
		for i, a := range ours.answers {
			if a != peer.answers[i] {
				return fmt.Errorf("%s and %s disagree on the replies to %s", ours.name, peer.name, a.step)
			}
		}
	}
	return nil
}

func (r *result) median(of func(sample) float64) float64 {
	values := make([]float64, len(r.samples))
	for i, s := range r.samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (r *result) figure() float64 { return r.median(func(s sample) float64 { return s.figure }) }
func (r *result) cpu() float64    { return r.median(func(s sample) float64 { return s.cpu.Seconds() }) }

func (r *result) generatorBusy() float64 {
	return r.median(func(s sample) float64 { return s.generatorBusy })
}

// ratios compares the first result with the best of the others: by the
// figure, and by work for each second of the server's CPU (zero if unknown).
func ratios(m measure, results []*result) (ratio, perCPU float64) {
	if len(results) == 1 {
		return 0, 0
	}
	lowest, highest, leastCPU := math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, peer := range results[1:] {
		lowest, highest = min(lowest, peer.figure()), max(highest, peer.figure())
		leastCPU = min(leastCPU, peer.cpu())
	}
	ours := results[0]
	if ours.cpu() > 0 {
		perCPU = leastCPU / ours.cpu()
	}
	switch m.quantity {
	case rate:
		return ours.figure() / highest, perCPU
	case duration:
		return lowest / ours.figure(), perCPU
	default:
		return ours.figure() / lowest, perCPU
	}
}
