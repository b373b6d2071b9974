package main

import (
	"errors"
	"fmt"
	"slices"
)

// A bench runs rows.
type bench struct {
	host       host
	contenders []contender
	rounds     int
}

// obstacle returns the reason why a row cannot be run here, if there is one.
func (b bench) obstacle(r row) string {
	if len(b.entrants(r)) < 2 {
		return "needs -redisbloom"
	}
	if r.peerBytes > memoryBytes("MemAvailable") {
		return fmt.Sprintf("a peer needs %d GiB of free memory", r.peerBytes>>30)
	}
	return ""
}

func (b bench) entrants(r row) []contender {
	return slices.DeleteFunc(slices.Clone(b.contenders), func(c contender) bool { return r.filters && !c.filters })
}

// run measures a row on fresh servers and compares their answers.
func (b bench) run(r row) ([]*result, error) {
	cores, err := b.host.divide(r.allCores)
	if err != nil {
		return nil, err
	}
	entrants := b.entrants(r)
	h := heat{row: r, cores: cores, rounds: b.rounds, setup: encodeAll(r.setup), check: encodeAll(r.check)}
	together := len(entrants)
	if r.measure.alone {
		together, h.rounds = 1, 1
	}
	var results []*result
	for group := range slices.Chunk(entrants, together) {
		more, err := h.run(group)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, agree(results)
}

// encodeAll uses negative seeds, so that no round repeats their draws.
func encodeAll(loads []load) []*script {
	scripts := make([]*script, len(loads))
	for i, l := range loads {
		scripts[i] = l.encode(-1 - i)
	}
	return scripts
}

// A heat takes servers that are up at the same time through a row.
type heat struct {
	row
	cores        []int
	rounds       int
	setup, check []*script
}

func (h heat) run(group []contender) (results []*result, err error) {
	var servers []*server
	defer func() {
		for _, s := range servers {
			err = errors.Join(err, s.Stop())
		}
	}()
	for _, c := range group {
		s, err := c.start(h.cores, &result{name: c.name})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		servers, results = append(servers, s), append(results, s.result)
		if err := s.playAll("setup", h.setup); err != nil {
			return nil, err
		}
	}
	for round := range h.rounds {
		work := h.work.encode(round)
		for turn := range servers {
			s := servers[(round+turn)%len(servers)]
			sample, err := h.measure.take(s, work)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			s.samples = append(s.samples, sample)
		}
	}
	for _, s := range servers {
		if err := s.playAll("check", h.check); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// playAll plays scripts without timing them.
func (s *server) playAll(stage string, scripts []*script) error {
	for i, script := range scripts {
		step := fmt.Sprintf("%s %d", stage, i+1)
		rec, err := play(s.Addr, script)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", s.name, step, err)
		}
		s.noteReplies(step, script, rec)
	}
	_, err := s.settle()
	return err
}
