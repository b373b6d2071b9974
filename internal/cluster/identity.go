package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/bitloom/bitloom/internal/persist/disk"
)

// An identity is what a node keeps in its directory.
type identity struct {
	ID string `json:"id"`
	// Map is the latest that the node has seen. It is nil without etcd.
	Map *Map `json:"map,omitempty"`
}

// readIdentity returns a new identity if there is no file.
func readIdentity(path string) (identity, error) {
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return identity{ID: newID()}, nil
	} else if err != nil {
		return identity{}, err
	}
	saved, err := decodeIdentity(encoded)
	if err != nil {
		return identity{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return saved, nil
}

func decodeIdentity(encoded []byte) (saved identity, err error) {
	if err := json.Unmarshal(encoded, &saved); err != nil {
		return saved, err
	}
	if !isID(saved.ID) {
		return saved, errors.New("it has no node id")
	} else if saved.Map == nil {
		return saved, nil
	}
	if _, listed := saved.Map.Members[saved.ID]; !listed {
		return saved, errors.New("its map does not list the node")
	}
	return saved, saved.Map.check()
}

// save writes the node's identity with m. It needs adopting.
func (n *Node) save(m *Map) error {
	saved := identity{ID: n.ID}
	if n.etcd != nil {
		saved.Map = m
	}
	err := disk.Replace(disk.OS{}, n.path, func(file disk.File) error { return json.NewEncoder(file).Encode(saved) })
	if err != nil {
		return fmt.Errorf("cannot save the node's identity: %w", err)
	}
	n.saved = m
	return nil
}
