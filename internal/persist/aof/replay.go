package aof

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bitloom/bitloom/internal/net/resp"
)

const (
	batchLen  = 16
	tailBlock = 64 << 10
)

// A Runner runs a batch of commands. If one fails, it returns its index too.
type Runner func(commands [][][]byte) (failed int, err error)

// Replay runs the commands in file from start to size, and returns where the last
// whole one ends. What follows is a torn record, or a MULTI that has no EXEC and
// so has not run. Anything else that is wrong is an error that names its offset.
//
// resize is told how much memory the longest command needs, and may refuse it.
func Replay(file io.ReaderAt, start, size int64, resize func(int) error, run Runner) (whole int64, err error) {
	end, err := beforeZeros(file, start, size)
	if err != nil {
		return 0, err
	}
	reader := resp.NewLogReader(io.NewSectionReader(file, start, end-start), resize)
	at := func(offset int64, err error) error { return fmt.Errorf("at offset %d: %w", start+offset, err) }

	multiAt := int64(-1)
	for {
		commands, offsets, readErr := reader.Next(batchLen)
		if failed, err := run(commands); err != nil {
			return 0, at(offsets[failed], err)
		}
		for i, args := range commands {
			if len(args) == 1 && strings.EqualFold(string(args[0]), "MULTI") {
				multiAt = offsets[i]
			} else if len(args) == 1 && strings.EqualFold(string(args[0]), "EXEC") {
				multiAt = -1
			}
		}
		whole = offsets[len(commands)]
		if readErr == nil && len(commands) < batchLen {
			readErr = reader.Fill()
		}
		if errors.Is(readErr, io.EOF) {
			break
		} else if readErr != nil {
			return 0, at(whole, readErr)
		}
	}
	if reader.HidesCommands() {
		return 0, at(whole, errors.New("a length reaches past the end of the file, over later commands"))
	}
	if multiAt >= 0 {
		whole = multiAt
	}
	return start + whole, nil
}

// beforeZeros returns size less any zero bytes at the end, which is what some file
// systems show for writes that a power cut interrupted. No record ends in one.
func beforeZeros(file io.ReaderAt, start, size int64) (int64, error) {
	buffer := make([]byte, tailBlock)
	for size > start {
		block := buffer[:min(size-start, tailBlock)]
		size -= int64(len(block))
		if _, err := file.ReadAt(block, size); err != nil {
			return 0, err
		}
		if kept := len(bytes.TrimRight(block, "\x00")); kept > 0 {
			return size + int64(kept), nil
		}
	}
	return start, nil
}
