package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// rootVariable is "/" in the container image. Without it Bitloom reads nothing that is meant
// for the images of Redis Stack, Bitnami and Valkey, because elsewhere a variable such as
// REDIS_PASSWORD is usually meant for a client.
const rootVariable = "BITLOOM_IMAGE_ROOT"

const stackFile = "redis-stack.conf"

// An image is what the user of a container has set and mounted for another image.
type image struct {
	variables
	root string
}

// newImage returns one that has nothing set or mounted, unless this is the container image.
func newImage(getenv func(string) string) *image {
	root := getenv(rootVariable)
	if root == "" {
		getenv = func(string) string { return "" }
	}
	return &image{variables{getenv: getenv}, root}
}

// mounted returns the paths of those names that exist. One behind a locked directory counts,
// so that it stops start-up when it is read instead of being passed over.
func (m *image) mounted(names ...string) (paths []string) {
	if m.root == "" {
		return nil
	}
	for _, name := range names {
		path := filepath.Join(m.root, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, path)
		}
	}
	return paths
}

// ImageDir returns the data directory that a container's variables or mounts ask for, or "".
func ImageDir(getenv func(string) string) (string, error) {
	m := newImage(getenv)
	dir := m.dataDir()
	return dir.value, m.err
}

func (m *image) dataDir() variable {
	if dir := m.get("DATA_DIR"); dir.value != "" {
		return dir
	}
	volumes := m.mounted("bitnami/redis", "bitnami/valkey")
	switch {
	case len(volumes) > 1:
		m.refuse(fmt.Errorf("both %s and %s are mounted; set REDIS_DATA_DIR to the directory with the data", volumes[0], volumes[1]))
	case len(volumes) == 1:
		return variable{volumes[0], filepath.Join(volumes[0], "data")}
	case m.mounted("bitnami") != nil:
		return variable{filepath.Join(m.root, "bitnami"), filepath.Join(m.root, "bitnami/redis/data")}
	}
	return variable{}
}

// configFile returns the file to read when the command names none, or "".
func (m *image) configFile() string {
	return cmp.Or(m.mounted(stackFile,
		"opt/bitnami/redis/mounted-etc/redis.conf", "opt/bitnami/valkey/mounted-etc/valkey.conf",
		"opt/bitnami/redis/etc/redis.conf", "opt/bitnami/valkey/etc/valkey.conf")...)
}

// isBitnami reports whether something is set or mounted that only Bitnami's images know,
// and through which the save points could be turned off.
func (m *image) isBitnami() bool {
	return m.mounted("bitnami", "opt/bitnami") != nil || m.getenv("REDIS_EXTRA_FLAGS") != "" ||
		m.get("RDB_POLICY_DISABLED").value != "" || m.get("OVERRIDES_FILE").value != ""
}

// presets returns the directives that come before the configuration file.
func (m *image) presets() ([]directive, error) {
	if m.isBitnami() { // whose log stays on without save points
		m.add(variable{name: "Bitnami's defaults"}, "appendonly", "yes")
	}
	if dir := m.dataDir(); dir.value != "" {
		if err := os.MkdirAll(dir.value, 0o755); err != nil {
			m.refuse(fmt.Errorf("%s: %w", dir.name, err))
		}
		m.add(dir, "dir", dir.value)
	}
	m.translate()
	return m.directives, m.err
}

// overrides returns the directives that come after the configuration file.
func (m *image) overrides(s *Settings) (directives []directive) {
	if file := m.configFile(); file != "" && file == s.ConfigFile {
		directives = append(directives, directive{file, "daemonize", []string{"no"}})
		if filepath.Base(file) == stackFile { // whose image overrules the file's dir
			directives = append(directives, directive{file, "dir", []string{within(s.startDir, m.dataDir().value)}})
		}
	}
	if file := m.get("OVERRIDES_FILE"); file.value != "" {
		return append(directives, directive{file.name, "include", []string{file.value}})
	}
	for _, file := range m.mounted("opt/bitnami/redis/mounted-etc/overrides.conf", "opt/bitnami/valkey/mounted-etc/overrides.conf") {
		directives = append(directives, directive{"Bitnami's overrides", "include", []string{file}})
	}
	return directives
}

// check refuses settings that leave the server open or its data behind, against the user's wishes.
func (m *image) check(s *Settings, options []string) error {
	if empty := m.getExactly(emptyPasswordVariable); m.is(empty, false) && s.RequirePass == "" && s.ACLFile == "" && len(s.Users) == 0 {
		m.refuse(errors.New(empty.name + " forbids a server with no password; set REDIS_PASSWORD"))
	}
	dir := m.dataDir()
	moved := dir.value != "" && s.Dir == filepath.Clean(within(s.startDir, dir.value)) && !sameFile(s.Dir, s.startDir)
	if moved && !slices.Contains(options, "--dir") && holdsData(s.startDir) {
		m.refuse(fmt.Errorf("%s leads to %s, but there is data in %s; choose one with --dir", dir.name, s.Dir, s.startDir))
	}
	return m.err
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func holdsData(dir string) bool {
	entries, _ := os.ReadDir(dir) // what cannot be read was never this server's
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		extension := filepath.Ext(entry.Name())
		return extension == ".rdb" || extension == ".aof" || entry.Name() == "appendonlydir"
	})
}
