package config

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A field converts one member of Settings to and from text.
type field interface {
	set(text string) error
	get() string
}

type boolean struct{ p *bool }

func (f boolean) get() string {
	if *f.p {
		return "yes"
	}
	return "no"
}

func (f boolean) set(text string) error {
	if *f.p = strings.EqualFold(text, "yes"); !*f.p && !strings.EqualFold(text, "no") {
		return errors.New("argument must be 'yes' or 'no'")
	}
	return nil
}

type integer struct {
	p        *int
	min, max int
}

func (f integer) get() string { return strconv.Itoa(*f.p) }

func (f integer) set(text string) (err error) {
	if *f.p, err = strconv.Atoi(text); err != nil {
		return errors.New("argument couldn't be parsed into an integer")
	}
	if *f.p < f.min || *f.p > f.max {
		return fmt.Errorf("argument must be between %d and %d inclusive", f.min, f.max)
	}
	return nil
}

// A size is a number of bytes, with an optional unit.
type size struct {
	p   *int
	min int
}

var units = map[string]int{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

func (f size) get() string { return strconv.Itoa(*f.p) }

func (f size) set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(text, suffix))
	unit := units[strings.ToLower(suffix)]
	if err != nil || unit == 0 || n > math.MaxInt/unit {
		return errors.New("argument must be a memory value")
	}
	return integer{f.p, f.min, math.MaxInt}.set(strconv.Itoa(n * unit))
}

type words struct{ p *[]string }

func (f words) get() string { return strings.Join(*f.p, " ") }

func (f words) set(text string) error {
	*f.p = strings.Fields(text)
	return nil
}

type directory struct{ p *string }

func (f directory) get() string { return *f.p }

func (f directory) set(text string) (err error) {
	if _, err = os.Stat(text + "/."); err == nil {
		*f.p, err = filepath.Abs(text)
	}
	return err
}

type logLevel struct{ p *slog.Level }

var logLevels = map[string]slog.Level{
	"debug": slog.LevelDebug - 1, "verbose": slog.LevelDebug, "notice": slog.LevelInfo,
	"warning": slog.LevelWarn, "nothing": slog.LevelError + 1,
}

func (f logLevel) get() string {
	for name, level := range logLevels {
		if level == *f.p {
			return name
		}
	}
	return ""
}

func (f logLevel) set(text string) error {
	var known bool
	if *f.p, known = logLevels[strings.ToLower(text)]; !known {
		return errors.New("argument(s) must be one of the following: debug, verbose, notice, warning, nothing")
	}
	return nil
}

type outputLimit struct{ p *int }

func (f outputLimit) get() string { return fmt.Sprintf("normal %d 0 0", *f.p) }

func (f outputLimit) set(text string) error {
	parts := strings.Fields(text)
	if len(parts) != 4 || !strings.EqualFold(parts[0], "normal") || parts[2] != "0" {
		return errors.New("argument must be 'normal <hard limit> 0 0'")
	}
	return size{f.p, 0}.set(parts[1])
}

// A fixed field takes only the value that describes what Bitloom does.
type fixed struct{ value, reason string }

func (f fixed) get() string { return f.value }

func (f fixed) set(text string) error {
	if !strings.EqualFold(text, f.value) {
		return fmt.Errorf("only %q is supported: %s", f.value, f.reason)
	}
	return nil
}
