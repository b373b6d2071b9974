package seeded

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNumbersDependOnTheSeedAndTheStreamAlone(t *testing.T) {
	t.Setenv(variable, "")
	byDefault := Rand(t).Uint64()
	assert.NotEqual(t, byDefault, Stream(t, 1).Uint64())
	t.Setenv(variable, "1")
	assert.Equal(t, byDefault, Rand(t).Uint64())
	t.Setenv(variable, "2")
	assert.NotEqual(t, byDefault, Rand(t).Uint64())
}

// A failedTest keeps what is logged.
type failedTest struct {
	testing.TB
	log []string
}

func (*failedTest) Failed() bool { return true }

func (f *failedTest) Logf(format string, args ...any) {
	f.log = append(f.log, fmt.Sprintf(format, args...))
}

func TestAFailurePrintsTheSeedOnce(t *testing.T) {
	t.Setenv(variable, "77")
	var failed failedTest
	t.Run("planted", func(t *testing.T) {
		failed.TB = t
		Rand(&failed)
		Rand(&failed)
	})
	assert.Equal(t, []string{"repeat with BITLOOM_SEED=77"}, failed.log)
}
