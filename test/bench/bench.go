package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// A bench runs rows.
type bench struct {
	host       host
	contenders []contender
	rounds     int
	commit     string // that Bitloom was built from
}

// obstacle returns the reason why a row cannot be run here, if there is one.
func (b bench) obstacle(r row) string {
	if len(b.entrants(r)) < 2 && !r.solo {
		return "needs -redisbloom"
	}
	if r.rival == duckDB && !hasDuckDB() {
		return "needs duckdb"
	}
	if r.ownLimit > 0 {
		if group, err := harness.NewCgroup(r.ownLimit); err != nil || group.Remove() != nil {
			return "needs the right to make a cgroup"
		}
	}
	if r.peerBytes > memoryBytes("MemAvailable") {
		return fmt.Sprintf("a peer needs %d GiB of free memory", r.peerBytes>>30)
	}
	return ""
}

func (b bench) entrants(r row) []contender {
	if r.solo {
		return b.contenders[:1]
	}
	if r.variant != nil {
		with, without := b.contenders[0], b.contenders[0]
		with.options.Args, without.name = slices.Concat(with.options.Args, r.variant), "without it"
		return []contender{with, without}
	}
	if r.redisOnly {
		return b.contenders[:2]
	}
	return slices.DeleteFunc(slices.Clone(b.contenders), func(c contender) bool { return r.filters && !c.filters })
}

// An outcome is what came of a row.
type outcome struct {
	results []*result     // by contender
	took    time.Duration // setup included
}

// run measures rows that share their servers, and returns an outcome for each.
func (b bench) run(rows []row) ([]outcome, error) {
	first := rows[0]
	cores, err := b.host.divide(first.allCores)
	if err != nil {
		return nil, err
	}
	h := heat{rows: rows, cores: cores, rounds: b.rounds, outcomes: make([]outcome, len(rows)), lap: time.Now()}
	h.setup = encodeAll(rows[len(rows)-1].setup)
	entrants := slices.Clone(b.entrants(first))
	ours := &entrants[0].options
	ours.Args = slices.Concat(ours.Args, first.ownArgs)
	if first.ownLimit > 0 {
		group, err := harness.NewCgroup(first.ownLimit)
		if err != nil {
			return nil, err
		}
		defer func() { _ = group.Remove() }()
		ours.Prefix = group.Prefix()
	}
	together := len(entrants)
	if first.measure.alone {
		together = 1
	}
	for group := range slices.Chunk(entrants, together) {
		if err := h.run(group); err != nil {
			return nil, err
		}
	}
	h.charge(0)
	return h.outcomes, nil
}

// encodeAll uses negative seeds, so that no round repeats their draws.
func encodeAll(loads []load) []*script {
	scripts := make([]*script, len(loads))
	for i, l := range loads {
		scripts[i] = l.encode(-1 - i)
	}
	return scripts
}

// A heat takes servers that are up at the same time through rows.
type heat struct {
	rows     []row
	cores    []int
	rounds   int
	setup    []*script
	outcomes []outcome
	lap      time.Time
}

// charge gives a row the time that has passed since the last charge.
func (h *heat) charge(row int) {
	h.outcomes[row].took += time.Since(h.lap)
	h.lap = time.Now()
}

func (h *heat) run(group []contender) (err error) {
	var servers []*server
	defer func() {
		for _, s := range servers {
			err = errors.Join(err, s.Stop())
		}
	}()
	for _, c := range group {
		s, err := c.start(h.cores, h.rows[0].args)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		servers = append(servers, s)
	}
	played := 0
	for i, r := range h.rows {
		entrants := servers
		if r.rival != "" {
			entrants = []*server{servers[0], {Process: servers[0].Process, result: &result{name: r.rival}}}
		}
		if err := h.measure(i, entrants, h.setup[played:len(r.setup)]); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		played = len(r.setup)
		for _, s := range entrants {
			h.outcomes[i].results = append(h.outcomes[i].results, s.result)
			s.result = &result{name: s.name}
		}
		h.charge(i)
	}
	return nil
}

func (h *heat) measure(row int, servers []*server, setup []*script) error {
	r, rounds := h.rows[row], h.rounds
	if r.rival != "" { // it has no server of its own
		if err := servers[0].playAll("setup", setup); err != nil {
			return err
		}
		servers[1].answers = slices.Clone(servers[0].answers)
	} else if err := playOnAll(servers, "setup", setup); err != nil {
		return err
	}
	time.Sleep(r.rest)
	if r.oneRound || r.measure.alone {
		rounds = 1
	} else if r.close {
		rounds *= 3
	}
	for round := range rounds {
		lap := round / h.rounds * len(h.rows)
		work := r.work.encode((lap+row)*h.rounds + round%h.rounds) // no row repeats the writes of one before it
		for turn := range servers {
			s := servers[(round+turn)%len(servers)]
			sample, err := r.measure.take(s, work)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			s.samples = append(s.samples, sample)
		}
	}
	return playOnAll(servers, "check", encodeAll(r.check))
}

func playOnAll(servers []*server, stage string, scripts []*script) error {
	for _, s := range servers {
		if err := s.playAll(stage, scripts); err != nil {
			return err
		}
	}
	return nil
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
