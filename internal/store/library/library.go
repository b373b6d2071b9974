// Package library holds the libraries of FUNCTION LOAD, which belong to no key and no database.
package library

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// A Library is a Lua source and the functions that it has registered. It never changes.
type Library struct {
	Name, Source string
	Functions    []Function
	// Size is about the memory that it holds.
	Size int
}

// A Function is what FCALL runs. What else it has is the business of whoever compiled it.
type Function interface{ Name() string }

// A Set has libraries whose functions all have different names, in any letter case. The zero value is empty.
type Set struct {
	libraries map[string]*Library
	functions map[string]member // by the name in lower case

	libraryCount, functionCount, size atomic.Int64
}

type member struct {
	Function
	library *Library
}

// Stats describe a Set.
type Stats struct{ Libraries, Functions, Bytes int }

// Stats may be called by any goroutine.
func (s *Set) Stats() Stats {
	return Stats{int(s.libraryCount.Load()), int(s.functionCount.Load()), int(s.size.Load())}
}

// Library returns nil if there is none of that name.
func (s *Set) Library(name string) *Library { return s.libraries[name] }

// Function returns nil if there is none of that name.
func (s *Set) Function(name string) Function { return s.functions[strings.ToLower(name)].Function }

// All returns the libraries in the order of their names.
func (s *Set) All() []*Library {
	return slices.SortedFunc(maps.Values(s.libraries), func(a, b *Library) int { return strings.Compare(a.Name, b.Name) })
}

// Add adds all the libraries, or none if a name is taken. With replace, those of the same names give way.
func (s *Set) Add(added []*Library, replace bool) error {
	libraries, functions := map[string]bool{}, map[string]bool{}
	for _, l := range added {
		if libraries[l.Name] || !replace && s.Library(l.Name) != nil {
			return fmt.Errorf("Library %s already exists", l.Name)
		}
		libraries[l.Name] = true
	}
	for _, l := range added {
		for _, f := range l.Functions {
			name := strings.ToLower(f.Name())
			if old, found := s.functions[name]; functions[name] || found && !libraries[old.library.Name] {
				return fmt.Errorf("Function %s already exists", f.Name())
			}
			functions[name] = true
		}
	}
	for _, l := range added {
		s.Delete(l.Name)
	}
	for _, l := range added {
		s.link(l)
	}
	return nil
}

func (s *Set) link(l *Library) {
	if s.libraries == nil {
		s.libraries, s.functions = map[string]*Library{}, map[string]member{}
	}
	s.libraries[l.Name] = l
	for _, f := range l.Functions {
		s.functions[strings.ToLower(f.Name())] = member{f, l}
	}
	s.publish(l.Size)
}

// Delete removes a library, if it is there.
func (s *Set) Delete(name string) {
	if l := s.libraries[name]; l != nil {
		delete(s.libraries, name)
		for _, f := range l.Functions {
			delete(s.functions, strings.ToLower(f.Name()))
		}
		s.publish(-l.Size)
	}
}

// Take replaces the libraries by those of other, which is left empty.
func (s *Set) Take(other *Set) {
	s.libraries, s.functions = other.libraries, other.functions
	s.publish(other.Stats().Bytes - s.Stats().Bytes)
	other.libraries, other.functions = nil, nil
	other.publish(-other.Stats().Bytes)
}

// Clear removes every library.
func (s *Set) Clear() { s.Take(new(Set)) }

func (s *Set) publish(growth int) {
	s.libraryCount.Store(int64(len(s.libraries)))
	s.functionCount.Store(int64(len(s.functions)))
	s.size.Add(int64(growth))
}

// Sources returns the source of each library.
func Sources(libraries []*Library) []string {
	sources := make([]string, len(libraries))
	for i, l := range libraries {
		sources[i] = l.Source
	}
	return sources
}
