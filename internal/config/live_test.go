package config

import (
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustSet(t *testing.T, l *Live, pairs ...string) {
	t.Helper()
	_, err := l.Set(pairs...)
	require.NoError(t, err)
}

func TestEverySettingTakesWhatItReports(t *testing.T) {
	s := Default()
	before := maps.Collect(s.All)
	for name, value := range before {
		require.NoError(t, lookup(name).field(s).set(value), name)
	}
	assert.Equal(t, before, maps.Collect(s.All))
	assert.Len(t, before, len(rows)+len(otherNames), "a name is in the table twice")
}

func TestAFailedSetChangesNothing(t *testing.T) {
	l := NewLive(Default())
	mustSet(t, l, "hz", "20")
	before := maps.Collect(l.Get().All)
	culprit, err := l.Set("hz", "30", "timeout", "5", "replica-read-only", "no")
	require.ErrorIs(t, err, errUnsupported)
	assert.Equal(t, "replica-read-only", culprit)
	assert.Equal(t, before, maps.Collect(l.Get().All))
}

func TestAnApplierThatFailsRollsTheOthersBack(t *testing.T) {
	l, refused := NewLive(Default()), errors.New("refused")
	var seen []int
	l.OnChange(func(s *Settings) error {
		seen = append(seen, s.Timeout)
		return nil
	})
	mustSet(t, l, "timeout", "1")
	l.OnChange(func(*Settings) error { return refused })
	_, err := l.Set("timeout", "2")
	require.ErrorIs(t, err, refused)
	assert.Equal(t, []int{1, 2, 1}, seen)
	assert.Equal(t, 1, l.Get().Timeout)
}

func TestTheLogLevelFollowsChanges(t *testing.T) {
	s := mustLoad(t, "--loglevel", "warning")
	assert.Equal(t, slog.LevelWarn, s.Leveler().Level())
	mustSet(t, NewLive(s), "loglevel", "verbose")
	assert.Equal(t, slog.LevelDebug, s.Leveler().Level())
}

func TestClientsChangeFileNamesOnlyWhereAllowed(t *testing.T) {
	for allowed, want := range map[string][2]bool{"no": {false, false}, "local": {true, false}, "yes": {true, true}} {
		for name, value := range map[string]string{"dir": t.TempDir(), "dbfilename": "other.rdb", "tls-key-file": "other.key"} {
			for i, local := range []bool{true, false} {
				_, err := NewLive(mustLoad(t, "--enable-protected-configs", allowed)).SetForClient(local, name, value)
				assert.Equal(t, want[i], err == nil, "%s, %s, local %v", allowed, name, local)
			}
		}
	}
}

func TestEventClassesAreKeptInRedisOrder(t *testing.T) {
	for given, want := range map[string]string{"": "", "KEA": "AKE", "Exg": "gxE", "g$lshzxetdaK": "AK", "mnEA": "AnEm"} {
		assert.Equal(t, want, mustLoad(t, "--notify-keyspace-events", given).NotifyKeyspaceEvents)
	}
}

func rewritten(t *testing.T, l *Live) string {
	t.Helper()
	require.NoError(t, l.Rewrite())
	path := l.Get().ConfigFile
	assert.Equal(t, maps.Collect(l.Get().All), maps.Collect(mustLoad(t, path).All))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestRewriteChangesOnlyWhatDiffers(t *testing.T) {
	path := confFile(t, "# one\r\ntimeout 1\r\nMaxMemory 1gb\r\n\r\n# two\r\nTIMEOUT 2\r\nrename-command KEYS ''\r\ndaemonize yes\r\n")
	l := NewLive(mustLoad(t, path, "--daemonize", "no"))
	mustSet(t, l, "timeout", "3", "requirepass", "a\"\nport 1", "hz", "20")
	want := "# one\r\nMaxMemory 1gb\r\n\r\n# two\r\ntimeout 3\r\nrename-command KEYS ''\r\ndaemonize no\r\n" +
		rewriteHeading + "\r\n" + `requirepass "a\"\nport 1"` + "\r\nhz 20\r\n"
	assert.Equal(t, want, rewritten(t, l))
	assert.Equal(t, want, rewritten(t, l))
}

func TestRewriteOverridesALaterInclude(t *testing.T) {
	included := confFile(t, "timeout 2\nmaxclients 2")
	l := NewLive(mustLoad(t, confFile(t, "timeout 1\ninclude "+included)))
	mustSet(t, l, "timeout", "0")
	assert.Equal(t, "timeout 0\ninclude "+included+"\n"+rewriteHeading+"\ntimeout 0\n", rewritten(t, l))
}

func TestAnyValueThatASettingTakesCanBeRewritten(t *testing.T) {
	for _, r := range rows {
		for _, value := range []string{"", " ", "#", "1 #2", "1\t#2", "1  2 ", `"`, "a\nb"} {
			if s := Default(); r.set(s, value) == nil {
				lines, err := s.updated(nil)
				require.NoError(t, err, "%s %q", r.name, value)
				differing, err := s.differences(lines)
				require.NoError(t, err, "%q", lines)
				require.Empty(t, differing, "%q", lines)
			}
		}
	}
	_, err := NewLive(Default()).Set("latency-tracking-info-percentiles", "50 #99")
	assert.ErrorContains(t, err, "a comment needs its own line")
}

func TestRewriteKeepsLinksAndModesAndRestoresADeletedFile(t *testing.T) {
	target, link := confFile(t, ""), filepath.Join(t.TempDir(), "link.conf")
	require.NoError(t, os.Symlink(target, link))
	l := NewLive(mustLoad(t, link, "--bind", "::1 127.0.0.1"))
	assert.Contains(t, rewritten(t, l), "bind ::1 127.0.0.1\n")
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.NotZero(t, info.Size())
	assert.Equal(t, os.FileMode(0o640), info.Mode())

	require.NoError(t, os.Remove(link))
	assert.Contains(t, rewritten(t, l), "bind ::1 127.0.0.1\n")
	assert.ErrorIs(t, NewLive(Default()).Rewrite(), ErrNoFile)
}
