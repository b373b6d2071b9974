package config

import "os"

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
