package rdb

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/table"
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
}

// ModuleAux is the name under which Options.Aux hears of a module's own data.
const ModuleAux = "module-aux"

// Read visits each key of a file, whether or not it or its fields have expired. An
// entry's Key and Bytes are valid only during the visit; its Object is the visitor's.
// The checksum comes last, so after an error no entry can be trusted.
//
// Read may read ahead, and returns the length of the file itself. Every error names its offset.
func Read(r io.Reader, o Options, visit func(Entry) error) (consumed int64, err error) {
	f := fileReader{decoder: decoder{in: r, buffer: make([]byte, 0, bufferLen), Options: o}, visit: visit}
	f.header()
	for op := f.byte(); op != opEnd && f.ok(); op = f.byte() {
		f.record(op)
	}
	if f.version >= checksumVersion {
		// With rdbchecksum off, Redis writes zero.
		if computed, stored := f.checksum(), f.uint64(); stored != computed && stored != 0 {
			f.failf("wrong checksum: %016x is stored, but the data gives %016x", stored, computed)
		}
	}
	if !f.ok() {
		return f.offset(), fmt.Errorf("at offset %d: %w", f.offset(), f.err)
	}
	return f.offset(), nil
}

type fileReader struct {
	decoder
	visit func(Entry) error
	db    int
	key   []byte

	// What opcodes have said of the next key.
	expiry int64
	lacked string // the name of an attribute that Bitloom cannot keep
}

func (f *fileReader) header() {
	header := string(f.take(headerLen))
	if strings.HasPrefix(header, compressedMagic) {
		f.fail(unsupported("file that Valkey compressed as a whole; save it again with rdbcompression yes"))
	}
	digits, found := strings.CutPrefix(header, redisMagic)
	if !found {
		digits, found = strings.CutPrefix(header, valkeyMagic)
	}
	version, err := strconv.ParseUint(digits, 10, 16)
	f.version = int(version)
	if f.check(found && err == nil && version > 0, "not an RDB file") && !knownVersion(f.version) {
		f.failf("unknown RDB version %d", version)
	}
}

func (f *fileReader) record(op byte) {
	switch op {
	case opSelect:
		f.db = f.atMost(f.number(), math.MaxInt32, "database")
	case opExpirySeconds:
		f.expiry = max(1000*signed(f.take(4)), 1)
	case opExpiryMillis:
		f.expiry = expiryOf(f.uint64())
	case opResize:
		_, _ = f.number(), f.number()
	case opSlotInfo:
		_, _, _ = f.number(), f.number(), f.number()
	case opIdle:
		f.number()
	case opFrequency:
		f.byte()
	case opAux:
		f.aux(string(f.string(&f.field)), string(f.string(&f.value)))
	case opModuleAux:
		name, _ := splitModuleID(f.number())
		f.skipModuleFields()
		f.aux(ModuleAux, name)
	case opFunction, opDraftFunction:
		firstLine, _, _ := bytes.Cut(f.string(&f.text), []byte("\n"))
		f.fail(unsupported("function library %.100q", firstLine))
	default:
		if isValkey(f.version) {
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
		f.defineTemplate()
	case opKeyMetadata:
		f.skipMetadata()
		fallthrough
	case opNoEviction:
		f.lacked = lackedType(op, f.version)
	default:
		f.entry(op)
	}
}

func (f *fileReader) valkeyRecord(op byte) {
	switch op {
	case opTemplate:
		f.fail(unsupported("command inside a snapshot of Valkey's forkless sync"))
	case opKeyMetadata:
		f.fail(unsupported("unfinished import of cluster slots"))
	default:
		f.entry(op)
	}
}

// expiryOf converts a stored time, where -1 is none, to one where zero is.
func expiryOf(stored uint64) int64 {
	if int64(stored) == -1 {
		return 0
	}
	return max(int64(stored), 1)
}

func (f *fileReader) aux(name, value string) {
	if f.ok() && f.Aux != nil {
		f.Aux(name, value)
	}
}

func (f *fileReader) skipMetadata() {
	for classes := f.number(); classes > 0 && f.ok(); classes-- {
		f.take(4)
		f.skipModuleFields()
	}
}

func (f *fileReader) entry(kind byte) {
	f.beginValue()
	entry := Entry{DB: f.db, Key: f.string(&f.key), Item: table.Item{Expiry: f.expiry}}
	if f.expiry = 0; !f.ok() {
		return
	}
	if f.lacked != "" {
		f.fail(unsupported("%s", f.lacked))
	}
	// Faults in old versions of Redis left empty collections, which are no keys.
	if found := f.item(kind, &entry.Item); found && f.ok() {
		f.fail(f.visit(entry))
	}
	if !f.ok() {
		f.err = fmt.Errorf("key %.200q in database %d: %w", entry.Key, f.db, f.err)
	}
}

// item reads a value into item, and reports whether it holds anything.
func (d *decoder) item(kind byte, item *table.Item) (found bool) {
	switch lacked := lackedType(kind, d.version); {
	case lacked != "":
		d.fail(unsupported("%s", lacked))
	case kind == typeString:
		d.stringValue(item)
		return true
	case kind == typeRoaring:
		d.roaring(item)
		return true
	case kind == typeModule:
		item.Object = d.module()
	case isList(kind):
		item.Object = d.list(kind)
	case isZset(kind):
		item.Object = d.zset(kind)
	default:
		item.Object = d.collection(kind)
	}
	return item.Object != nil
}
