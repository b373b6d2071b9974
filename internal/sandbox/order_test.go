package sandbox

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
)

func TestTheInsideOfATableIsWhatGopherLuaDeclares(t *testing.T) {
	theirs, ours := reflect.TypeFor[lua.LTable](), reflect.TypeFor[tableInside]()
	require.Equal(t, theirs.NumField(), ours.NumField())
	for i := range theirs.NumField() {
		assert.Equal(t, strings.ToLower(theirs.Field(i).Name), ours.Field(i).Name)
		assert.Equal(t, theirs.Field(i).Type, ours.Field(i).Type)
	}
}
