package rdb

import "github.com/bitloom/bitloom/internal/persist/rdb/codec"

// The tests state the format's numbers for themselves, so that none can change in a codec unnoticed.
const (
	typeHashZipmap           = 9
	typeListZiplist          = 10
	typeSetIntset            = 11
	typeZsetZiplist          = 12
	typeHashZiplist          = 13
	typeHashListpack         = 16
	typeZsetListpack         = 17
	typeSetListpack          = 20
	typeDraftTimedListpack   = 23
	typeTemplatedListpackRef = 30
	typeRoaring              = 33

	nodeElement, nodeListpack = 1, 2
	dictBlockLen              = 8192
)

var (
	bloomID         = codec.ModuleTag("MBbloom--", 4)
	cuckooID        = codec.ModuleTag("MBbloomCF", 4)
	countMinID      = codec.ModuleTag("CMSk-TYPE", 0)
	sizedCountMinID = codec.ModuleTag("CMSk-TYPE", 1)
	topKID          = codec.ModuleTag("TopK-TYPE", 0)
	dictID          = codec.ModuleTag("BLid-dict", 1)
	compactID       = codec.ModuleTag("BLbitmap-", 1)
)
