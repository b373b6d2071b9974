package acl

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var table = command.NewTable(command.Family{Group: "string", ACL: "string", Commands: []command.Command{
	{Name: "set", Arity: -3, Flags: command.Write, Keys: command.OneKey},
	{Name: "new", Arity: -2, Flags: command.Write, Keys: command.AllKeys},
	{Name: "publish", Arity: 3, Flags: command.PubSub, Channels: func(args [][]byte) ([][]byte, bool) { return args[1:2], false }},
}})

func start(tb testing.TB, args ...string) (*Users, *config.Live) {
	tb.Helper()
	settings, _, err := config.Load(args, func(string) string { return "" }, nil)
	require.NoError(tb, err)
	users, live := new(Users), config.NewLive(settings)
	require.NoError(tb, users.Start(table, live))
	live.Users = users.Undeclared
	live.OnChange(users.Apply)
	return users, live
}

func allows(users *Users, line string) bool {
	args := bytes.Fields([]byte(line))
	return users.NewLogin(nil).Check(table.Find(args), args, command.AsQuestion) == nil
}

func TestAWriteThatNobodyDescribedNeedsBothPermissionsOnEveryKey(t *testing.T) {
	users, _ := start(t, strings.Fields("--user default +@write ~both %R~read %W~written")...)
	assert.True(t, allows(users, "new both both"))
	for _, line := range []string{"new read", "new written", "new both read", "new both written"} {
		assert.False(t, allows(users, line), line)
	}
}

func TestAPermittedCommandAllocatesNothing(t *testing.T) {
	long := strings.Repeat("long", 20)
	users, _ := start(t, strings.Fields("--user default +@all ~other ( +@all ~"+long+"* &"+long+"* )")...)
	login := users.NewLogin(nil)
	for _, line := range []string{"set " + long + " v GET", "publish " + long + " m"} {
		args := bytes.Fields([]byte(line))
		c := table.Find(args)
		assert.Zero(t, heaptest.Allocations(t, 10, func() { require.NoError(t, login.Check(c, args, command.FromClient)) }))
	}
}

func TestAnyRulesAreDescribedByWordsThatLeadToThem(t *testing.T) {
	users, live := start(t)
	e, random := users.editor(live.Get()), seeded.Rand(t)
	pieces := strings.Split("on,nopass,>,<,(,),~,%R,%W~,%RW~,&,*,*,+,-,+@all,set,@write,|,a,\xff, , , , , , ", ",")
	r, accepted := e.newRules(), 0
	for range 20000 {
		drawn := make([]string, 1+random.IntN(6))
		for i := range drawn {
			drawn[i] = pieces[random.IntN(len(pieces))]
		}
		text := strings.Join(drawn, "")
		words := [][]string{{text}, fields(text), {"(" + text + ")"}}[random.IntN(3)]
		before := r.words()
		edited, err := e.edit(r, words...)
		require.Equal(t, before, r.words(), "rules in use must not change")
		if err != nil {
			continue
		}
		again, err := e.edit(e.newRules(), fields(strings.Join(edited.words(), " "))...)
		require.NoError(t, err, "%q", edited.words())
		require.Equal(t, edited.words(), again.words())
		if r, accepted = edited, accepted+1; accepted%10 == 0 {
			r = e.newRules()
		}
	}
	assert.Greater(t, accepted, 1000)
}

func FuzzAFileIsRefusedOrSavedAsItWillLoad(f *testing.F) {
	f.Add("user a on >pw ~k* %R~r &c +@write -set (+set ~o) +new|x\r\n# note\nuser default reset nopass allkeys", "b", "(~a +@all)")
	f.Add("\xef\xbb\xbfuser b #"+strings.Repeat("0f", 32)+" allchannels nocommands skip-sanitize-payload", "b", "%W~a")
	path := filepath.Join(f.TempDir(), "users.acl")
	require.NoError(f, os.WriteFile(path, nil, 0o600))
	users, _ := start(f, "--aclfile", path)
	load := func(t *testing.T, text string) error {
		t.Helper()
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return users.load()
	}
	f.Fuzz(func(t *testing.T, file, name, rule string) {
		require.NoError(t, load(t, ""))
		if before := users.lines(); load(t, file) != nil {
			require.Equal(t, before, users.lines())
		}
		if before := users.lines(); users.set(name, []string{rule}) != nil {
			require.Equal(t, before, users.lines())
		}
		saved := users.lines()
		require.NoError(t, load(t, strings.Join(saved, "\n")))
		require.Equal(t, saved, users.lines())
	})
}

func TestRewritingDeclaresOnlyTheUsersThatDiffer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "main.conf")
	included := filepath.Join(filepath.Dir(path), "more.conf")
	head := "include " + included + "\nuser same on >secret\n"
	require.NoError(t, os.WriteFile(included, []byte("user included on\nuser dropped on nopass +@all\n"), 0o600))
	require.NoError(t, os.WriteFile(path, []byte(head+"user changed\nUSER deleted on\n"), 0o600))
	users, live := start(t, path, "--user", "option", "on")
	require.NoError(t, users.set("changed", []string{`~it's"`, "(+set)"}))
	require.NoError(t, users.set("included", []string{"off"}))
	users.remove([][]byte{[]byte("deleted"), []byte("dropped")})
	_, err := live.Set("requirepass", "sesame")
	require.NoError(t, err)

	for range 2 {
		require.NoError(t, live.Rewrite())
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(text), head+"# Generated by CONFIG REWRITE\nrequirepass sesame\nuser changed off "), string(text))
		assert.NotContains(t, string(text), "user default", "it would override a later change of requirepass")
	}
	restarted, _ := start(t, path)
	require.NoError(t, users.set("dropped", nil)) // the included file keeps it, but it can do nothing
	assert.Equal(t, users.lines(), restarted.lines())
}
