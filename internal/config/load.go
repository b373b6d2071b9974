package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// The environment variables that Load reads.
const (
	argsVariable  = "REDIS_ARGS"
	trustVariable = "BITLOOM_TRUST_PRIVATE_NETWORKS"
)

// A LoadError is why Load failed, with the path of the log file if one was named.
type LoadError struct {
	error
	LogFile string
}

func (e *LoadError) Unwrap() error { return e.error }

// Load reads the settings that a command line, [file] [-] [--name value…] [-], leads to.
// Later sources win: the container image's variables, the file, standard input if "-" asks
// for it, the options in variables such as REDIS_ARGS, those on the command line.
// It also returns the names of the directives that were given and have no effect.
func Load(args []string, getenv func(string) string, stdin io.Reader) (s *Settings, ignored []string, err error) {
	l := newLoader(Default())
	if err := cmp.Or(l.loadAll(args, getenv, stdin), l.refusal(), l.s.check()); err != nil {
		return nil, nil, &LoadError{err, l.s.LogPath()}
	}
	l.s.level.Set(l.s.LogLevel)
	l.s.settle()
	return l.s, slices.Sorted(maps.Keys(l.ignored)), nil
}

func (l *loader) refusal() error {
	var refusals []error
	for _, name := range slices.Sorted(maps.Keys(l.refusals)) {
		refusals = append(refusals, l.refusals[name])
	}
	if l.s.ACLFile != "" && len(l.s.Users) > 0 {
		refusals = append(refusals, fmt.Errorf("%s: %w", l.s.Users[0].Origin, errUsersTwice))
	}
	return errors.Join(refusals...)
}

// A loader applies directives in order. It reports the first error but reads on, because
// a later directive may name the log file where that error belongs.
type loader struct {
	s         *Settings
	ignored   map[string]bool
	saveGiven bool
	declared  map[[2]string]bool // each user's source and name
	// refusals wait for the end, because "--daemonize no" takes back a file's "daemonize yes".
	refusals map[string]error
	reading  []os.FileInfo // the chain of includes
}

func newLoader(s *Settings) *loader {
	return &loader{s: s, ignored: map[string]bool{}, declared: map[[2]string]bool{}, refusals: map[string]error{}}
}

func (l *loader) loadAll(args []string, getenv func(string) string, stdin io.Reader) (first error) {
	note := func(err error) { first = cmp.Or(first, err) }
	if value := getenv(trustVariable); value != "" {
		note(l.apply(directive{trustVariable, "trust-private-networks", []string{value}}))
		l.s.trustByVariable(l.s.TrustPrivateNetworks)
	}
	image := newImage(getenv)
	presets, err := image.presets()
	note(cmp.Or(err, l.preset(presets)))

	l.s.ConfigFile = image.configFile()
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		l.s.ConfigFile, args = within(l.s.startDir, args[0]), args[1:]
	}
	if l.s.ConfigFile != "" {
		note(l.loadFile(l.s.ConfigFile))
	}
	note(l.applyAll(image.overrides(l.s)))

	args, dashed := cutDash(args)
	if dashed {
		note(l.loadText("standard input", stdin))
	}
	options := args
	for _, v := range []variable{
		{argsVariable, getenv(argsVariable)}, image.getExactly("REDIS_EXTRA_FLAGS"), image.getExactly("VALKEY_EXTRA_FLAGS"),
	} {
		extra, err := splitWords(v.value)
		if err != nil {
			note(fmt.Errorf("%s: %w", v.name, err))
		}
		note(l.loadOptions(v.name, extra))
		options = slices.Concat(options, extra)
	}
	note(l.loadOptions("command line", args))
	return cmp.Or(first, image.check(l.s, options))
}

// preset applies directives that take the place of defaults.
func (l *loader) preset(directives []directive) error {
	err := l.applyAll(directives)
	l.s.presets, l.saveGiven = directives, false
	return err
}

func (l *loader) applyAll(directives []directive) (first error) {
	for _, d := range directives {
		first = cmp.Or(first, l.apply(d))
	}
	return first
}

// cutDash removes a "-" from either end of args.
func cutDash(args []string) (rest []string, found bool) {
	switch last := len(args) - 1; {
	case last >= 0 && args[0] == "-":
		return args[1:], true
	case last >= 0 && args[last] == "-":
		return args[:last], true
	}
	return args, false
}

func (l *loader) loadOptions(source string, args []string) error {
	directives, err := parseOptions(source, args)
	return cmp.Or(err, l.applyAll(directives))
}

func (l *loader) loadFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(l.reading, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
		return fmt.Errorf("%s includes itself", path)
	}
	l.reading = append(l.reading, info)
	defer func() { l.reading = l.reading[:len(l.reading)-1] }()
	return l.loadText(path, file)
}

func (l *loader) loadText(source string, r io.Reader) error {
	text, err := readText(r)
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return l.loadLines(source, splitLines(text))
}

func (l *loader) loadLines(source string, lines []string) (first error) {
	for i, line := range lines {
		origin := fmt.Sprintf("%s:%d", source, i+1)
		words, err := splitLine(line)
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("%s: %w", origin, err))
		} else if len(words) > 0 {
			first = cmp.Or(first, l.apply(newDirective(origin, words)))
		}
	}
	return first
}

var plausibleName = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,63}$`)

func (l *loader) apply(d directive) error {
	r := lookup(d.name)
	if !plausibleName.MatchString(d.name) || r == nil && len(d.args) == 0 {
		// Such a word is not repeated: it could be a password, or "requirepass=" and one.
		return fmt.Errorf("%s: expected the name of a directive, a space and a value", d.origin)
	}
	var err error
	if r != nil {
		delete(l.refusals, r.name)
		err = l.set(r, d.args)
	} else {
		err = l.perform(d)
	}
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("%s: %s: %w", d.origin, d.name, err); r != nil && errors.Is(err, errUnsupported) {
		l.refusals[r.name] = err
		return nil
	}
	return err
}

var errOneValue = errors.New("takes one value; quote a value with spaces, and give a comment its own line")

func (l *loader) set(r *row, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New(`needs a value; an empty one is written ""`)
	case len(args) > 1 && !r.is(list):
		return errOneValue
	case r.is(ignored):
		l.ignored[r.name] = true
	case r.name == "save": // the first replaces the defaults, later ones add, and "" clears
		if l.saveGiven && strings.Join(args, "") != "" {
			args = append([]string{r.field(l.s).get()}, args...)
		}
		l.saveGiven = true
	}
	return r.set(l.s, strings.Join(args, " "))
}
