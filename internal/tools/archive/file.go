// Package archive moves bitmaps to Parquet files and back.
//
// A file holds one key, as a row of key and id for each set bit, in order. The second layout adds
// each id's spelling in a dictionary. What rows cannot say is in a manifest in the file's footer.
// Strings pass through a block at a time, in both directions.
package archive

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	extension = ".parquet"
	blockSize = 256 << 10
	maxLength = 512 << 20
	batchRows = 4096
	groupRows = 1 << 20
)

// The manifest's name in the footer says which layout a file has.
const plainLayout, namedLayout = "bitloom.archive.v1", "bitloom.archive.v2"

var zeros [blockSize]byte

type row struct {
	Key string `parquet:"key,dict"`
	ID  int64  `parquet:"id,delta"`
}

type manifest struct {
	Key       []byte `json:"key_base64"`
	Length    int64  `json:"length"`
	ExpiresAt int64  `json:"expires_at_ms,omitempty"`
	IDs       int64  `json:"ids"`
	SHA256    string `json:"sha256"` // of the string

	Dictionary    []byte `json:"dictionary_base64,omitempty"`
	RealIDsSHA256 string `json:"real_ids_sha256,omitempty"`
}

func (m *manifest) layout() string {
	if m.Dictionary != nil {
		return namedLayout
	}
	return plainLayout
}

// label is a key or a real id as its column has it: Parquet's text must be UTF-8.
func label(key string) string {
	if utf8.ValidString(key) {
		return key
	}
	return strconv.Quote(key)
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// fileName is recognisable from its start and unique from its hash, even where case is ignored.
func fileName(key string) string {
	readable := unsafeInName.ReplaceAllString(key[:min(len(key), 80)], "-")
	hash := sha256.Sum256([]byte(key))
	return strings.TrimLeft(fmt.Sprintf("%s-%x%s", readable, hash[:8], extension), "-")
}
