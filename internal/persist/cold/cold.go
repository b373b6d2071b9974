// Package cold keeps the directory of cold files, each of which holds the chunks of a bitmap.
//
// A file is durable before anything refers to it, and never changes. It is open only while it is being
// read, so there can be any number. It is in use for as long as any bitmap or clone can reach it, which
// the garbage collector knows, so nothing has to count references.
package cold

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"weak"

	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Dirname is the name of the directory, inside the server's.
const Dirname = "coldbitmaps"

// A file's name is relative to the server's directory.
var validName = regexp.MustCompile(`^` + Dirname + `/[A-Z2-7]{26}\.bits$`)

// Files are the cold files of a server. Their methods are given its directory, which must not change while there are any.
type Files struct {
	fs         disk.FS
	bufferSize int
	mu         sync.Mutex
	known      map[string]weak.Pointer[bitmap.ColdFile]
}

// NewFiles returns Files that know of none. See [bitmap.ColdFile] for bufferSize.
func NewFiles(files disk.FS, bufferSize int) *Files {
	return &Files{fs: files, bufferSize: bufferSize, known: map[string]weak.Pointer[bitmap.ColdFile]{}}
}

// Named returns the file that a snapshot names, whether or not it exists.
func (f *Files) Named(dir, name string) (*bitmap.ColdFile, error) {
	if !validName.MatchString(name) {
		return nil, fmt.Errorf("%q is not the name of a cold file", name)
	}
	return f.use(dir, name), nil
}

func (f *Files) use(dir, name string) *bitmap.ColdFile {
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.known[name].Value()
	if file == nil {
		file = &bitmap.ColdFile{Name: name, Data: reader{f.fs, filepath.Join(dir, name)}, BufferSize: f.bufferSize}
		f.known[name] = weak.Make(file)
	}
	return file
}

type reader struct {
	fs   disk.FS
	path string
}

func (r reader) ReadAt(p []byte, offset int64) (int, error) {
	file, err := r.fs.Open(r.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	// A report reads runs from hundreds of files side by side. The system would read so far ahead in each
	// that, under a memory limit, it dropped the pages before they were used. So only this run and the next are read.
	if len(p) > bitmap.ChunkLen {
		disk.ReadAheadOnly(file, offset, 2*int64(len(p)))
	}
	return file.ReadAt(p, offset)
}

// Create makes a new, durable file with the contents that write produces, or leaves none.
func (f *Files) Create(dir string, write func(disk.File, *bitmap.ColdFile) error) error {
	file := f.use(dir, Dirname+"/"+rand.Text()[:26]+".bits")
	path := filepath.Join(dir, file.Name)
	if err := f.fs.Mkdir(filepath.Dir(path)); err != nil {
		return err
	}
	err := disk.Write(f.fs, path, func(out disk.File) error { return write(out, file) })
	if err == nil {
		err = errors.Join(f.fs.SyncDir(filepath.Dir(path)), f.fs.SyncDir(dir))
	}
	if err != nil {
		_ = f.fs.Remove(path) // or else it goes with the other unused files
	}
	return err
}

// List returns the names of the files that exist.
func (f *Files) List(dir string) ([]string, error) {
	names, err := f.fs.List(filepath.Join(dir, Dirname))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for i := range names {
		names[i] = Dirname + "/" + names[i]
	}
	return slices.DeleteFunc(names, func(name string) bool { return !validName.MatchString(name) }), err
}

// RemoveUnreachable deletes a file, unless the last garbage collection left something that can reach it.
func (f *Files) RemoveUnreachable(dir, name string) error {
	f.mu.Lock()
	reachable := f.known[name].Value() != nil
	if !reachable {
		delete(f.known, name)
	}
	f.mu.Unlock()
	if reachable {
		return nil
	}
	return f.fs.Remove(filepath.Join(dir, name))
}

// AnyInUse reports whether a file may still be reachable.
func (f *Files) AnyInUse() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.known, func(_ string, file weak.Pointer[bitmap.ColdFile]) bool { return file.Value() == nil })
	return len(f.known) > 0
}
