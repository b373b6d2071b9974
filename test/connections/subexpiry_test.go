package connections

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInfoCountsTheHashesThatHaveExpiringFields(t *testing.T) {
	c := start(t)("HSET a f 1 g 2", "HSET b f 1", "SETBIT bits 99999 1")
	for _, step := range [][2]string{
		{"HEXPIRE a 1000 FIELDS 1 f", "1"}, {"HEXPIRE a 500 FIELDS 1 g", "1"}, {"EXPIRE a 9000", "1"}, {"COPY a c", "2"},
		{"RENAME c b", "2"}, {"HPERSIST b FIELDS 2 f g", "1"}, {"COPY a c", "2"}, {"SET c v", "1"}, {"HDEL a f g", "0"},
	} {
		c.do(step[0])
		_, count, _ := strings.Cut(c.info()["db0"], ",subexpiry=")
		assert.Equal(t, step[1], count, step[0])
	}
}
