package config

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/net/resp"
)

// A field converts one member of Settings to and from text. Its errors never repeat
// the text, which may be a password in the wrong place.
type field interface {
	set(value string) error
	get() string
	// takes describes the values for the docs.
	takes() string
}

type text struct{ p *string }

func (f text) get() string   { return *f.p }
func (f text) takes() string { return "text" }

func (f text) set(value string) error {
	*f.p = value
	return nil
}

type words struct{ p *[]string }

func (f words) get() string   { return strings.Join(*f.p, " ") }
func (f words) takes() string { return "words" }

func (f words) set(value string) error {
	*f.p = strings.Fields(value)
	return nil
}

type percentiles struct{ p *[]float64 }

func (f percentiles) takes() string { return "numbers, 0 to 100" }

func (f percentiles) get() string {
	spelled := make([]string, len(*f.p))
	for i, percent := range *f.p {
		spelled[i] = strconv.FormatFloat(percent, 'f', -1, 64)
	}
	return strings.Join(spelled, " ")
}

func (f percentiles) set(value string) error {
	const most = 1000
	var parsed []float64
	for word := range strings.FieldsSeq(value) {
		percent, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(percent) || len(parsed) == most {
			return errors.New("Invalid latency-tracking-info-percentiles parameters") //nolint:staticcheck // Redis's words
		} else if percent < 0 || percent > 100 {
			return errors.New("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]")
		}
		parsed = append(parsed, percent)
	}
	*f.p = parsed
	return nil
}

type boolean struct{ p *bool }

func (f boolean) takes() string { return "yes, no" }

func (f boolean) get() string {
	if *f.p {
		return "yes"
	}
	return "no"
}

func (f boolean) set(value string) error {
	if *f.p = strings.EqualFold(value, "yes"); !*f.p && !strings.EqualFold(value, "no") {
		return errors.New("argument must be 'yes' or 'no'")
	}
	return nil
}

type choice struct {
	p     *string
	names []string
}

func oneOf(p *string, names string) choice { return choice{p, strings.Fields(names)} }

func (f choice) get() string   { return *f.p }
func (f choice) takes() string { return strings.Join(f.names, ", ") }

func (f choice) set(value string) error {
	if *f.p = strings.ToLower(value); !slices.Contains(f.names, *f.p) {
		return errors.New("argument(s) must be one of the following: " + f.takes())
	}
	return nil
}

type integer struct {
	p        *int
	min, max int
}

func (f integer) get() string { return strconv.Itoa(*f.p) }

func (f integer) takes() string {
	if f.max >= math.MaxInt32 {
		return fmt.Sprintf("%d or more", f.min)
	}
	return fmt.Sprintf("%d to %d", f.min, f.max)
}

func (f integer) set(value string) error {
	n, ok := resp.ParseInt([]byte(value))
	if !ok {
		return errors.New("argument couldn't be parsed into an integer")
	}
	return f.store(int(n))
}

func (f integer) store(n int) error {
	if n < f.min || n > f.max {
		return fmt.Errorf("argument must be between %d and %d inclusive", f.min, f.max)
	}
	*f.p = n
	return nil
}

// A size is a number of bytes, with an optional unit.
type size integer

var units = map[string]int{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

func (f size) get() string   { return integer(f).get() }
func (f size) takes() string { return "bytes, " + integer(f).takes() }

func (f size) set(value string) error {
	suffix := strings.TrimLeft(value, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(value, suffix))
	unit := units[strings.ToLower(suffix)]
	if err != nil || unit == 0 || n > math.MaxInt/unit {
		return errors.New("argument must be a memory value")
	}
	return integer(f).store(n * unit)
}

type permissions struct{ p *int }

func (f permissions) get() string   { return strconv.FormatInt(int64(*f.p), 8) }
func (f permissions) takes() string { return "octal, 0 to 777" }

func (f permissions) set(value string) error {
	mode, err := strconv.ParseUint(value, 8, 9)
	if err != nil {
		return errors.New("argument must be an octal number from 0 to 777")
	}
	*f.p = int(mode)
	return nil
}

// A directory is absolute. A relative one starts from the one before.
type directory struct{ p *string }

func (f directory) get() string   { return *f.p }
func (f directory) takes() string { return "a directory" }

func (f directory) set(value string) (err error) {
	path := within(*f.p, value)
	if _, err = os.Stat(path + "/"); err == nil { // the slash refuses a file
		*f.p, err = filepath.Abs(path)
	}
	return err
}

// within returns where path leads from dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

type logLevel struct{ p *slog.Level }

var (
	levelNames = []string{"debug", "verbose", "notice", "warning", "nothing"}
	levels     = []slog.Level{slog.LevelDebug - 1, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn, slog.LevelError + 1}
)

func (f logLevel) get() string   { return levelNames[slices.Index(levels, *f.p)] }
func (f logLevel) takes() string { return choice{names: levelNames}.takes() }

func (f logLevel) set(value string) error {
	if err := (choice{&value, levelNames}).set(value); err != nil {
		return err
	}
	*f.p = levels[slices.Index(levelNames, value)]
	return nil
}
