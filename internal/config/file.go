package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readText(file)
}

// ReadLines reads a file in any encoding and with any line ends that a configuration may have.
func ReadLines(path string) ([]string, error) {
	text, err := readFile(path)
	return splitLines(text), err
}

// ReplaceFile writes a file that may hold passwords, atomically, and leaves a link to it in place.
func ReplaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
