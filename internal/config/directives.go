package config

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

// perform carries out the directives that are not settings. Each has an argument.
func (l *loader) perform(d directive) error {
	switch d.name {
	case "include":
		return l.include(d.args)
	case "rename-command":
		return l.renameCommand(d.args)
	case "loadmodule":
		return l.loadModule(d.args)
	case "user":
		return l.declareUser(d)
	case "sentinel":
		return errors.New("use redis-sentinel; Bitloom has no Sentinel mode")
	}
	if !skipped.MatchString(d.name) {
		return errors.New("unknown directive")
	}
	l.ignored[d.name] = true
	return nil
}

// skipped matches the directives that Redis has retired but still reads past, and the
// settings of the search and time series modules that come with Redis 8.
var skipped = regexp.MustCompile(`^(list-max-ziplist-(entries|value)|lua-replicate-commands|(search|ts)-.+)$`)

func (l *loader) include(args []string) (err error) {
	if len(args) != 1 {
		return errOneValue
	}
	paths := []string{l.s.Path(args[0])}
	if strings.ContainsAny(args[0], "*?[") {
		paths, err = filepath.Glob(paths[0])
	}
	for i := 0; err == nil && i < len(paths); i++ {
		err = l.loadFile(paths[i])
	}
	return err
}

func (l *loader) renameCommand(args []string) error {
	if len(args) != 2 {
		return errors.New(`takes a command and its new name, or "" to remove it`)
	}
	name := strings.ToLower(args[0])
	if before, again := l.s.RenamedCommands[name]; again && before != args[1] {
		return errors.New("that command has been renamed already")
	}
	l.s.RenamedCommands = with(l.s.RenamedCommands, name, args[1])
	return nil
}

var bloomModule = regexp.MustCompile(`(?i)re(dis)?bloom`)

func (l *loader) loadModule(args []string) error {
	if !bloomModule.MatchString(filepath.Base(args[0])) {
		return errors.New("only RedisBloom's filters are built in, and Bitloom cannot load modules; remove this one if no data needs it")
	}
	if len(args) == 1 {
		l.ignored["loadmodule"] = true
	}
	return l.s.setModuleArguments(args[1:])
}
