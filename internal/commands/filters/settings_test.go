package filters

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

func (s *server) configure(t *testing.T, pairs string) {
	t.Helper()
	_, err := s.settings.Set(strings.Fields(pairs)...)
	require.NoError(t, err)
}

func TestSettingsShapeAFilterAsOptionsWould(t *testing.T) {
	const bloom, cuckoo = "bf-error-rate 0.001 bf-initial-size 5000 bf-expansion-factor 4",
		"cf-initial-size 300 cf-bucket-size 4 cf-max-iterations 7 cf-expansion-factor 8"
	for _, c := range []struct{ settings, sent, reserved string }{
		{bloom, "BF.ADD f a", "BF.RESERVE f 0.001 5000 EXPANSION 4"},
		{bloom, "BF.MADD f a", "BF.RESERVE f 0.001 5000 EXPANSION 4"},
		{bloom, "BF.INSERT f CAPACITY 9 ITEMS a", "BF.RESERVE f 0.001 9 EXPANSION 4"},
		{bloom, "BF.RESERVE f 0.1 9", "BF.RESERVE f 0.1 9 EXPANSION 4"},
		{"bf-expansion-factor 0", "BF.ADD f a", "BF.RESERVE f 0.01 100 EXPANSION 0"},
		{cuckoo, "CF.ADD f a", "CF.RESERVE f 300 BUCKETSIZE 4 MAXITERATIONS 7 EXPANSION 8"},
		{cuckoo, "CF.INSERT f CAPACITY 9 ITEMS a", "CF.RESERVE f 9 BUCKETSIZE 4 MAXITERATIONS 7 EXPANSION 8"},
		{cuckoo, "CF.RESERVE f 9 BUCKETSIZE 1", "CF.RESERVE f 9 BUCKETSIZE 1 MAXITERATIONS 7 EXPANSION 8"},
		{"cf-initial-size 4096", "CF.ADD f a", "CF.RESERVE f 4096 EXPANSION 1"},
		{"cf-expansion-factor 0", "CF.ADD f a", "CF.RESERVE f 1024 EXPANSION 0"},
	} {
		configured, plain := newServer(roomy), newServer(roomy)
		configured.configure(t, c.settings)
		require.Equal(t, "+OK\r\n", plain.do(c.reserved))
		plain.do(c.sent)
		configured.do(c.sent)
		assert.Equal(t, plain.dump("f"), configured.dump("f"), c.sent)
	}
}

func TestTheJournalReplaysToTheSameFiltersUnderAnySettings(t *testing.T) {
	r := seeded.Rand(t)
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	anySettings := func() string {
		return fmt.Sprintf("bf-error-rate 0.0%d bf-initial-size %d bf-expansion-factor %d cf-initial-size %s cf-bucket-size %d "+
			"cf-max-iterations %d cf-expansion-factor %d cf-max-expansions %s",
			1+r.IntN(9), 1+r.IntN(50), r.IntN(4), pick("16", "1024"), 1+r.IntN(8), 1+r.IntN(30), r.IntN(3), pick("1", "3", "50"))
	}
	for range 300 {
		primary, replica := newServer(roomy), newServer(roomy)
		replica.Tx.Mode = keyspace.Replay
		replica.configure(t, anySettings())
		keys := []string{"a", "b", "c", "nonscaling"}
		for range 12 {
			primary.configure(t, anySettings())
			line := pick("BF.ADD $ x", "BF.MADD $ *", "BF.INSERT $ NONSCALING ITEMS *", "BF.INSERT $ EXPANSION 3 ITEMS *",
				"BF.RESERVE $ 0.1 9", "BF.RESERVE $ 0.1 9 NONSCALING", "BF.RESERVE $ 0.1 9 NONSCALING EXPANSION 0",
				"CF.ADD $ x", "CF.INSERTNX $ ITEMS *", "CF.INSERT $ CAPACITY 6 ITEMS *", "CF.RESERVE $ 8", "CF.RESERVE $ 8 BUCKETSIZE 1")
			primary.do(strings.NewReplacer("$", pick(keys...), "*", numbers(1+r.IntN(200))).Replace(line))
		}
		for _, args := range primary.journalled(t) {
			require.NotContains(t, replica.run(args), "-", "%q", args)
		}
		for _, key := range keys {
			require.Equal(t, primary.dump(key), replica.dump(key))
		}
	}
}

func TestACuckooFilterStopsAtTheSettingOrAtWhatCanBeLoaded(t *testing.T) {
	for setting, tables := range map[string]int{"3": 3, "40": 40, "65536": cuckoo.MaxLoadedTables} {
		s := newServer(roomy)
		s.configure(t, "cf-max-expansions "+setting)
		s.do("CF.INSERT f CAPACITY 64 ITEMS" + strings.Repeat(" x", 5000))
		assert.Equal(t, "-Maximum expansions reached\r\n", s.do("CF.ADD f y"))

		s.Tx.Lock(s.store.AllShards())
		loaded, err := cuckoo.LoadHeader(s.Tx.Find(&keyspace.Lookup{Key: s.store.Key([]byte("f"))}).(cuckoofilter.Value).Header(), nil)
		s.Tx.Unlock()
		require.NoError(t, err)
		assert.Equal(t, tables, loaded.Tables())
	}
}

func TestAnAddThatTheSettingsRefuseMakesNoFilter(t *testing.T) {
	for _, settings := range []string{"cf-max-expansions 1", "cf-max-iterations 65535 cf-bucket-size 255"} {
		s := newServer(roomy)
		s.configure(t, settings)
		assert.Regexp(t, "^-", s.do("CF.INSERT f ITEMS"+numbers(100_000)))
		assert.Nil(t, s.dump("f"))
		assert.Empty(t, s.journalled(t))
	}
}
