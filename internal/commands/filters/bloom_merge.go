package filters

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// bloomMerge keeps what the destination holds, as PFMERGE does. A missing key is empty.
func bloomMerge(c *command.Call) error {
	key := c.Args.Key()
	dest, found, err := keyspace.Edit[bloomfilter.Value](c.Tx, key)
	if err != nil {
		return refuseWindowed(c, key, err, cannotMerge)
	}
	sources, names, err := readSources(c)
	switch {
	case err != nil:
		return err
	case found:
		err = mergeInto(c, dest.Filter, sources, 0)
	case len(sources) == 0:
		return errNotFound // there is no shape to give it
	default:
		names = names[1:]
		err = storeUnion(c, key, sources[0].Clone(), sources[1:])
	}
	if e, ok := errors.AsType[*bloom.ShapeError](err); ok {
		return command.Errorf("ERR filters differ: '%s' has %s %v, not %v", command.Excerpt(names[e.Source]), e.Property, e.Got, e.Want)
	} else if err != nil {
		return err
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	c.Reply.OK()
	return nil
}

// readSources returns the filters that the remaining keys hold, and their names.
func readSources(c *command.Call) (sources []*bloom.Filter, names [][]byte, err error) {
	for c.Args.More() {
		key := c.Args.Key()
		f, found, err := keyspace.Read[bloomfilter.Value](c.Tx, key)
		if err != nil {
			return nil, nil, refuseWindowed(c, key, err, cannotMerge)
		}
		if found {
			sources, names = append(sources, f.Filter), append(names, key.Name)
		}
	}
	return sources, names, nil
}

// mergeInto first reserves what f will grow by, and so many bytes more.
func mergeInto(c *command.Call, f *bloom.Filter, sources []*bloom.Filter, more int) error {
	growth, err := f.MergeSize(sources...)
	if err != nil {
		return err
	}
	if err := c.Tx.Reserve(growth + more); err != nil {
		return err
	}
	return f.Merge(sources...)
}

// storeUnion merges the others into a clone, and stores or releases that.
func storeUnion(c *command.Call, key keyspace.Key, clone *bloom.Filter, others []*bloom.Filter) error {
	if err := mergeInto(c, clone, others, clone.Size()); err != nil {
		clone.Release()
		return err
	}
	c.Tx.Put(key, keyspace.Item{Object: bloomfilter.Value{Filter: clone}})
	return nil
}
