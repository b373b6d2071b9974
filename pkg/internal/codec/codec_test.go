package codec

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type word struct {
	text     string
	releases *int
}

func (w *word) Release() { *w.releases++ }

func wordForm(name string, version byte) Form[word] {
	return Form[word]{Name: name, Version: version, Err: errors.New("bad"), Decode: func(r *Reader) (*word, error) {
		return &word{text: string(r.Bytes())}, nil
	}}
}

func (f Form[T]) around(body string) []byte {
	return f.Marshal(len(body), func(dst []byte) []byte { return append(dst, body...) })
}

func TestARefusalSaysWhatIsWrongAndOnlySuccessReleasesTheOldValue(t *testing.T) {
	form, releases := wordForm("word", 1), 0
	w, good := word{"old", &releases}, form.around("\x03new")
	for want, data := range map[string][]byte{
		"it was not written by MarshalBinary":                   []byte("HYLL and so on"),
		"its checksum is wrong, so it was changed or cut short": good[:len(good)-1],
		`it is from package "bloom"`:                            wordForm("bloom", 1).around(""),
		"it has version 2, and this release reads version 1":    wordForm("word", 2).around(""),
		"it ends too soon":                                      form.around("\x03ne"),
		"it has bytes left over":                                form.around("\x03news"),
	} {
		require.EqualError(t, form.Unmarshal(&w, data), "bad: "+want)
	}
	assert.Equal(t, "old", w.text)
	require.NoError(t, form.Unmarshal(&w, good))
	assert.Equal(t, "new", w.text)
	assert.Equal(t, 1, releases)
}

func TestAShortBodyCannotClaimMuchMemory(t *testing.T) {
	r := NewReader(make([]byte, 100))
	require.NoError(t, r.Budget(1000))
	require.ErrorIs(t, r.Budget(1<<30), errShort)
}
