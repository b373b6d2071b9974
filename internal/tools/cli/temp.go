package cli

import (
	"errors"
	"os"
)

// TempFile returns a file without a name, so that not even a kill leaves it behind.
func TempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "bitloom-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
