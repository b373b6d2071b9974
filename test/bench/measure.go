package main

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// A measure is a way to get one figure from a server.
type measure struct {
	quantity quantity
	unit     string // of a size
	alone    bool   // taken once, with no other server up
	commands int    // in a round, to print how many there are to a second of the server's CPU
	take     func(*server, *script) (sample, error)
}

// A quantity says how figures are printed and which way their ratio goes.
type quantity int

const (
	rate     quantity = iota // per second; the ratio is how many times as fast
	duration                 // seconds; likewise
	size                     // the ratio is the share of the peer's
)

// throughput is in items a second, where each operation handles so many.
func throughput(items int) measure {
	return timing(rate, func(work *script, rec recording) float64 {
		return float64(work.ops*items) / rec.elapsed.Seconds()
	})
}

// The time from sending a batch to its last reply.
var (
	latency     = percentile(50)
	tailLatency = percentile(99)
)

func percentile(p int) measure {
	return timing(duration, func(_ *script, rec recording) float64 { return rec.percentile(p) })
}

func (r recording) percentile(p int) (seconds float64) {
	slices.Sort(r.latencies)
	return r.latencies[(len(r.latencies)*p+99)/100-1].Seconds()
}

func timing(q quantity, figure func(*script, recording) float64) measure {
	return measure{quantity: q, take: func(s *server, work *script) (sample, error) {
		g, err := connect(s.Addr, work)
		if err != nil {
			return sample{}, err
		}
		defer g.close()
		var rec recording
		spent, err := s.account(func() (err error) {
			rec, err = g.run(work)
			return err
		})
		if err != nil {
			return sample{}, err
		}
		s.noteRound(work, rec)
		spent.figure = figure(work, rec)
		return spent, nil
	}}
}

// account runs job and returns what it cost the server and the generator.
func (s *server) account(job func() error) (sample, error) {
	runtime.GC() // now, rather than during the job
	serverBefore, err1 := cpuTime(s.Pid())
	ownBefore, err2 := cpuTime(os.Getpid())
	start := time.Now()
	if err := job(); err != nil {
		return sample{}, err
	}
	elapsed := time.Since(start)
	ownAfter, err3 := cpuTime(os.Getpid())
	serverAfter, err4 := s.settle()
	return sample{
		cpu:           serverAfter - serverBefore,
		generatorBusy: float64(ownAfter-ownBefore) / float64(elapsed),
	}, errors.Join(err1, err2, err3, err4)
}

// tailLatencyDuring is tailLatency while another client plays a load over and over.
func tailLatencyDuring(background load) measure {
	return measure{quantity: duration, take: func(s *server, work *script) (sample, error) {
		loop := background.encode(0)
		looper, err := connect(s.Addr, loop)
		if err != nil {
			return sample{}, err
		}
		defer looper.close()
		g, err := connect(s.Addr, work)
		if err != nil {
			return sample{}, err
		}
		defer g.close()

		var finished atomic.Bool
		looped := make(chan error)
		go func() { looped <- looper.repeatUntil(&finished, loop) }()
		rec, err := g.run(work)
		finished.Store(true)
		if err = errors.Join(err, <-looped); err != nil {
			return sample{}, err
		}
		s.noteRound(work, rec)
		_, err = s.settle()
		return sample{figure: rec.percentile(99)}, err
	}}
}

// repeatUntil also gives up on a very slow server, but only after enough runs
// for their stalls to reach the p99.
func (g *generator) repeatUntil(finished *atomic.Bool, s *script) error {
	start := time.Now()
	for runs := 0; !finished.Load() && (runs < 3 || time.Since(start) < 2*time.Second); runs++ {
		if _, err := g.run(s); err != nil {
			return err
		}
	}
	return nil
}

// stallDuring is the worst latency of the work while other clients play a load once.
func stallDuring(background load) measure {
	return measure{quantity: duration, alone: true, take: func(s *server, work *script) (sample, error) {
		other := background.encode(0)
		runtime.GC() // now, rather than during the work
		worst, err := s.worstLatency(work, func() error { return s.playAll("background", []*script{other}) })
		return sample{figure: worst}, err
	}}
}

// worstLatency plays work, with new draws each time, for as long as job runs. The result is in seconds.
func (s *server) worstLatency(work *script, job func() error) (worst float64, err error) {
	g, err := connect(s.Addr, work)
	if err != nil {
		return 0, err
	}
	defer g.close()

	ended := make(chan error, 1)
	go func() { ended <- job() }()
	for err == nil && len(ended) == 0 {
		var rec recording
		if rec, err = g.run(work); err == nil {
			worst = max(worst, rec.percentile(100))
		}
		work = work.encode(work.seed + million)
	}
	_, settleErr := s.settle()
	return worst, errors.Join(err, <-ended, settleErr)
}

// memory is the growth of resident memory since the server started, a second
// after the work ends, divided by per.
func memory(per int, unit string) measure {
	return measure{quantity: size, unit: unit, alone: true, take: func(s *server, work *script) (sample, error) {
		if err := s.playAll("work", []*script{work}); err != nil {
			return sample{}, err
		}
		time.Sleep(time.Second)
		resident, err := residentBytes(s.Process)
		return sample{figure: float64(resident-s.idleBytes) / float64(per)}, err
	}}
}
