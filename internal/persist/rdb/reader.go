package rdb

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Options say how to build values.
type Options struct {
	// Settings has the limits of packed hashes, sets and sorted sets. It is required.
	Settings *config.Settings
	// Admit, if set, is asked before each large allocation, with the total for the value so far.
	// That includes the file's hash templates, which are held until its end.
	Admit func(bytes int) error
	// Aux, if set, is given each auxiliary field. Data that a module keeps outside
	// of keys is skipped, and reported as a field ModuleAux with the name of its type.
	Aux func(name, value string)
	// ColdFile is set only for the server's own files, which may name cold ones. ThawCold reads those too.
	ColdFile func(name string) (*bitmap.ColdFile, error)
	ThawCold bool
	// Library, if set, is given the source of each function library, which is valid only during the call.
	Library func(source []byte) error
}

// ModuleAux is the name under which Options.Aux hears of a module's own data.
const ModuleAux = "module-aux"

// Read visits each key of a file, whether or not it or its fields have expired. An
// entry's Key and Bytes are valid only during the visit; its Object is the visitor's.
// The checksum comes last, so after an error no entry can be trusted.
//
// With no visit, it reads only the auxiliary fields at the start.
//
// Read may read ahead, and returns the length of the file itself. Every error names its offset.
func Read(r io.Reader, o Options, visit func(Entry) error) (consumed int64, err error) {
	f := fileReader{Decoder: codec.Decoder{Settings: o.Settings, Admit: o.Admit}, visit: visit, onAux: o.Aux, onLibrary: o.Library}
	f.ColdFile, f.ThawCold = o.ColdFile, o.ThawCold
	f.FromStream(r)
	f.header()
	for op := f.Byte(); op != opEnd && f.OK(); op = f.Byte() {
		if visit == nil && op != opAux {
			return f.Offset(), nil
		}
		f.record(op)
	}
	if f.Version >= checksumVersion {
		// With rdbchecksum off, Redis writes zero.
		if computed, stored := f.Checksum(), f.Uint64(); stored != computed && stored != 0 {
			f.Failf("wrong checksum: %016x is stored, but the data gives %016x", stored, computed)
		}
	}
	if !f.OK() {
		return f.Offset(), fmt.Errorf("at offset %d: %w", f.Offset(), f.Err())
	}
	return f.Offset(), nil
}

type fileReader struct {
	codec.Decoder
	visit     func(Entry) error
	onAux     func(name, value string)
	onLibrary func(source []byte) error
	db        int
	key       []byte

	// What opcodes have said of the next key.
	expiry int64
	idle   int64
	lacked string // the name of an attribute that Bitloom cannot keep
}

func (f *fileReader) header() {
	header := string(f.Take(headerLen))
	if strings.HasPrefix(header, compressedMagic) {
		f.Fail(codec.Unsupported("file that Valkey compressed as a whole; save it again with rdbcompression yes"))
	}
	digits, found := strings.CutPrefix(header, redisMagic)
	if !found {
		digits, found = strings.CutPrefix(header, valkeyMagic)
	}
	version, err := strconv.ParseUint(digits, 10, 16)
	f.Version = int(version)
	if f.Check(found && err == nil && version > 0, "not an RDB file") && !knownVersion(f.Version) {
		f.Failf("unknown RDB version %d", version)
	}
}

func (f *fileReader) record(op byte) {
	switch op {
	case opSelect:
		f.db = f.AtMost(f.Number(), math.MaxInt32, "database")
	case opExpirySeconds:
		f.expiry = max(1000*codec.Signed(f.Take(4)), 1)
	case opExpiryMillis:
		f.expiry = codec.ExpiryOf(f.Uint64())
	case opResize:
		_, _ = f.Number(), f.Number()
	case opSlotInfo:
		_, _, _ = f.Number(), f.Number(), f.Number()
	case opIdle:
		f.idle = int64(min(f.Number(), math.MaxInt32))
	case opFrequency:
		f.Byte()
	case opAux:
		f.aux(string(f.String(&f.Field)), string(f.String(&f.Value)))
	case opModuleAux:
		name, _ := codec.SplitModuleID(f.Number())
		f.SkipModuleFields()
		f.aux(ModuleAux, name)
	case opFunction, opDraftFunction:
		decodeLibrary(&f.Decoder, op, f.onLibrary)
	default:
		if codec.IsValkey(f.Version) {
			f.valkeyRecord(op)
		} else {
			f.redisRecord(op)
		}
	}
}

// redisRecord goes on after an attribute that Bitloom lacks, so that the error can name the key.
func (f *fileReader) redisRecord(op byte) {
	switch op {
	case opTemplate:
		f.DefineTemplate()
	case opKeyMetadata:
		f.skipMetadata()
		fallthrough
	case opNoEviction:
		f.lacked = lackedType(op, f.Version)
	default:
		f.entry(op)
	}
}

func (f *fileReader) valkeyRecord(op byte) {
	switch op {
	case opTemplate:
		f.Fail(codec.Unsupported("command inside a snapshot of Valkey's forkless sync"))
	case opKeyMetadata:
		f.Fail(codec.Unsupported("unfinished import of cluster slots"))
	default:
		f.entry(op)
	}
}

func (f *fileReader) aux(name, value string) {
	if f.OK() && f.onAux != nil {
		f.onAux(name, value)
	}
}

func (f *fileReader) skipMetadata() {
	for classes := f.Number(); classes > 0 && f.OK(); classes-- {
		f.Take(4)
		f.SkipModuleFields()
	}
}

func (f *fileReader) entry(kind byte) {
	f.BeginValue()
	entry := Entry{DB: f.db, Key: f.String(&f.key), Item: table.Item{Expiry: f.expiry}, Idle: f.idle}
	if f.expiry, f.idle = 0, 0; !f.OK() {
		return
	}
	if f.lacked != "" {
		f.Fail(codec.Unsupported("%s", f.lacked))
	}
	// Faults in old versions of Redis left empty collections, which are no keys.
	if found := decodeItem(&f.Decoder, kind, &entry.Item); found && f.OK() {
		f.Fail(f.visit(entry))
	}
	if !f.OK() {
		f.Explain("key %.200q in database %d", entry.Key, f.db)
	}
}
