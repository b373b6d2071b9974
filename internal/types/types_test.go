package types

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/str"
)

func TestEveryDescriptorIsRegistered(t *testing.T) {
	files, err := filepath.Glob("*/*.go")
	require.NoError(t, err)
	declared := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		declared += strings.Count(string(source), "value.Type{")
	}
	assert.Len(t, All, declared, "each value.Type below this package belongs in All")
}

func TestEveryDescriptorIsComplete(t *testing.T) {
	labels := map[string]bool{}
	for _, described := range All {
		t.Run(described.Label, func(t *testing.T) {
			assert.NotEmpty(t, described.Name)
			assert.NotEmpty(t, described.Label)
			assert.False(t, labels[described.Label], "another type has this label")
			labels[described.Label] = true
			assert.NotNil(t, described.Encoding)
			assert.Contains(t, notify.ClassesOfA, string(described.Events))
			assert.NotZero(t, described.Eviction)
			require.NotEmpty(t, described.Forms)
			assert.NotNil(t, described.Forms[0].Encode)
			if p := described.Packing; p != nil {
				assert.True(t, p.Possible != nil && p.Step != nil, "part of Packing is missing")
			}
			if e := described.Expiry; e != nil {
				assert.True(t, e.Next != nil && e.Remove != nil && (e.Command == "") == (e.Event == ""), "part of Expiry is missing")
			}
		})
	}
}

func TestEveryFormHasOneDecoderAndSaysWhatItNeeds(t *testing.T) {
	decodedBy := map[codec.Tag]string{str.TypeString: "package rdb", str.TypeRoaring: "package rdb"}
	for _, described := range All {
		for _, form := range described.Forms {
			if form.Decode != nil {
				assert.Empty(t, decodedBy[form.Tag], "%s decodes the tag %d too", described.Label, form.Tag)
				decodedBy[form.Tag] = described.Label
			}
			assert.NotEmpty(t, decodedBy[form.Tag], "nothing decodes the tag %d of %s", form.Tag, described.Label)
			const redis7Version = 10
			if form.Tag.IsModule() || cmp.Or(form.Fallback, &form).Version > redis7Version {
				assert.NotZero(t, form.Needs, "Redis 7.0 cannot load the tag %d of %s", form.Tag, described.Label)
			}
		}
	}
}
