package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// loadDays times the storing of days that are a quarter full, and too many to encode beforehand.
// They are windows on one string of noise.
func loadDays(days, bits int) measure {
	return measure{quantity: duration, alone: true, take: func(s *server, _ *script) (got sample, err error) {
		p := &pen{Rand: rand.New(rand.NewPCG(0, 0))}
		noise := string(p.noise(bits/8+days, func(r *rand.Rand) uint64 { return r.Uint64() & r.Uint64() }))
		start := time.Now()
		err = s.withConn(func(conn *harness.Conn) (err error) {
			for i := 0; i < days && err == nil; i++ {
				_, err = ask(conn, "SET", dayName(i), noise[i:][:bits/8])
			}
			return err
		})
		return sample{figure: time.Since(start).Seconds()}, err
	}}
}

func dayName(n int) string { return day(n).prefix + strconv.Itoa(n) }

func coldFiles(s *server) ([]string, error) {
	return filepath.Glob(filepath.Join(s.Dir, "coldbitmaps", "*"))
}

// coldCount returns how many bitmaps are cold.
func coldCount(conn *harness.Conn) (int, error) {
	info, err := persistenceInfo(conn)
	count, _ := strconv.Atoi(info["bitmaps_cold"])
	return count, err
}

// timesReading is how many times as long the work takes as a plain read of so many cold files.
// Neither finds them in the page cache.
func timesReading(files int) measure {
	return measure{quantity: size, unit: "× reading", take: func(s *server, work *script) (sample, error) {
		paths, err := coldFiles(s)
		if err != nil || len(paths) < files {
			return sample{}, errors.Join(err, fmt.Errorf("only %d days are cold", len(paths)))
		}
		buffer := make([]byte, mebibyte)
		err = eachFile(paths, uncache)
		start := time.Now()
		err = errors.Join(err, eachFile(paths[:files], func(file *os.File) error {
			_, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{file}, buffer) // so that the buffer is used
			return err
		}))
		reading := time.Since(start)
		if err = errors.Join(err, eachFile(paths, uncache)); err != nil {
			return sample{}, err
		}
		got, err := latency.take(s, work)
		got.figure /= reading.Seconds()
		return got, err
	}}
}

func eachFile(paths []string, use func(*os.File) error) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(use(file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// takeLossWhileFreezing compares the rate of the work while days go cold with its rate before and after.
// One spell's rate varies by as much as the goal allows, so it takes several for as long as days are left.
func takeLossWhileFreezing(s *server, work *script) (got sample, err error) {
	const spell, spells = 2 * time.Second, 7
	var freezing, still float64
	err = s.withConn(func(conn *harness.Conn) error {
		for range spells {
			var rates [3]float64
			var cold [3]int
			for i, after := range []string{"30d", "500ms", "30d"} {
				_, setErr := ask(conn, "CONFIG", "SET", "cold-after", after)
				rate, playErr := rateFor(spell, s, work)
				files, listErr := coldFiles(s)
				if err := errors.Join(setErr, playErr, listErr); err != nil {
					return err
				}
				rates[i], cold[i] = rate, len(files)
			}
			if cold[1] <= cold[0] {
				break
			}
			freezing, still = freezing+rates[1], still+(rates[0]+rates[2])/2
		}
		return nil
	})
	if err != nil || freezing == 0 {
		return sample{}, errors.Join(err, errors.New("no day went cold"))
	}
	return sample{figure: max(0, 100-100*freezing/still)}, nil
}

func rateFor(spell time.Duration, s *server, work *script) (float64, error) {
	g, err := connect(s.Addr, work)
	if err != nil {
		return 0, err
	}
	defer g.close()
	start, runs := time.Now(), 0
	for ; err == nil && time.Since(start) < spell; runs++ {
		_, err = g.run(work)
	}
	return float64(runs) / time.Since(start).Seconds(), err
}

// takeBackgroundSave begins once Bitloom has moved every day that it will.
func takeBackgroundSave(days int) func(*server, *script) (sample, error) {
	return func(s *server, _ *script) (got sample, err error) {
		err = s.withConn(func(conn *harness.Conn) error {
			if _, unknown := ask(conn, "CONFIG", "SET", "cold-after", "1"); unknown == nil {
				err := await("the days to go cold", 100*time.Millisecond, func() (bool, error) {
					count, err := coldCount(conn)
					return count == days, err
				})
				if err != nil {
					return err
				}
			}
			start := time.Now()
			defer func() { got.figure = time.Since(start).Seconds() }()
			return saveInBackground(conn, time.Millisecond, func() error { return nil })
		})
		return got, err
	}
}

// takeRestart replaces the server, since a twin may not fit beside it.
func takeRestart(s *server, _ *script) (sample, error) {
	s.Signal(os.Interrupt)
	if _, err := s.Wait(); err != nil {
		return sample{}, err
	}
	options := s.options
	options.Args = slices.Concat(options.Args, []string{"--dir", s.Dir})
	next, got, err := timeStart(options)
	if err == nil {
		s.Process, s.former = next, s.Process
	}
	return got, err
}
