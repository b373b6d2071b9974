package config

import (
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

// Load reads the settings that a command line, [file] [-] [--name value…] [-], leads to.
// Later sources win: the file, standard input if "-" asks for it, REDIS_ARGS, the options.
// It also returns the names of the directives that were given and have no effect.
func Load(args []string, getenv func(string) string, stdin io.Reader) (s *Settings, ignored []string, err error) {
	l := newLoader(Default())
	if err := l.loadAll(args, getenv, stdin); err != nil {
		return nil, nil, err
	}
	var refusals []error
	for _, name := range slices.Sorted(maps.Keys(l.refusals)) {
		refusals = append(refusals, l.refusals[name])
	}
	if l.s.ACLFile != "" && len(l.s.Users) > 0 {
		refusals = append(refusals, fmt.Errorf("%s: %w", l.s.Users[0].Origin, errUsersTwice))
	}
	if err := errors.Join(refusals...); err != nil {
		return nil, nil, err
	}
	l.s.level.Set(l.s.LogLevel)
	l.s.settle()
	return l.s, slices.Sorted(maps.Keys(l.ignored)), nil
}

// A loader applies directives in order.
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

func (l *loader) loadAll(args []string, getenv func(string) string, stdin io.Reader) error {
	if value := getenv(trustVariable); value != "" {
		if err := l.apply(directive{trustVariable, "trust-private-networks", []string{value}}); err != nil {
			return err
		}
		l.s.trustByVariable(l.s.TrustPrivateNetworks)
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		l.s.ConfigFile, args = l.s.Path(args[0]), args[1:]
		if err := l.loadFile(l.s.ConfigFile); err != nil {
			return err
		}
	}
	if options, dashed := cutDash(args); dashed {
		if err := l.loadText("standard input", stdin); err != nil {
			return err
		}
		args = options
	}
	extra, err := splitWords(getenv(argsVariable))
	if err != nil {
		return fmt.Errorf("%s: %w", argsVariable, err)
	}
	if err := l.loadOptions(argsVariable, extra); err != nil {
		return err
	}
	return l.loadOptions("command line", args)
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
	for i := 0; err == nil && i < len(directives); i++ {
		err = l.apply(directives[i])
	}
	return err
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

func (l *loader) loadLines(source string, lines []string) error {
	for i, line := range lines {
		origin := fmt.Sprintf("%s:%d", source, i+1)
		words, err := splitLine(line)
		if err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
		if len(words) > 0 {
			if err := l.apply(newDirective(origin, words)); err != nil {
				return err
			}
		}
	}
	return nil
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
