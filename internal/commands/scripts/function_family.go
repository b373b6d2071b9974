package scripts

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/library"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const engineName = "LUA"

// Calls returns FCALL, which is never replayed: the journal has its effects.
func (f *Functions) Calls() command.Family {
	return command.Family{Group: "scripting", ACL: "scripting", Commands: []command.Command{
		{Name: "fcall", Arity: -3, Flags: writes, Keys: callKeys, Use: command.Edits, Run: f.fcall,
			Syntax: "function" + callSyntax, Summary: "Runs a function of a library as one atomic step."},
		{Name: "fcall_ro", Arity: -3, Flags: reads, Keys: callKeys, Run: f.fcall,
			Syntax: "function" + callSyntax, Summary: "Runs a function that has the flag no-writes."},
	}}
}

// Family returns FUNCTION.
func (f *Functions) Family() command.Family {
	const (
		looks     = command.AllShards | command.NeedsData
		changes   = command.AllShards | command.Write
		whileBusy = command.AllShards | command.AllowBusy
	)
	return command.Family{Group: "scripting", ACL: "scripting", Commands: []command.Command{
		{Name: "function", Arity: -2, Flags: command.NoScript, Summary: "Works on libraries of functions.", Subcommands: []command.Command{
			{Name: "load", Arity: -3, Flags: changes | command.DenyOOM, Replica: command.Redis70, Run: f.load,
				Syntax: "[REPLACE] code", Summary: "Stores a library, and returns its name."},
			{Name: "delete", Arity: 3, Flags: changes, Replica: command.Redis70, Run: f.delete,
				Syntax: "library", Summary: "Deletes a library and its functions."},
			{Name: "flush", Arity: -2, Flags: changes, Replica: command.Redis70, Run: f.flush,
				Syntax: "[ASYNC|SYNC]", Summary: "Deletes every library."},
			{Name: "list", Arity: -2, Flags: looks, Run: listLibraries,
				Syntax: "[LIBRARYNAME pattern] [WITHCODE]", Summary: "Describes the libraries and their functions."},
			{Name: "dump", Arity: 2, Flags: looks, Run: dumpLibraries,
				Summary: "Returns every library, for FUNCTION RESTORE."},
			{Name: "restore", Arity: -3, Flags: changes | command.DenyOOM, Replica: command.Redis70, Run: f.restore,
				Syntax: "payload [FLUSH|APPEND|REPLACE]", Summary: "Stores the libraries from FUNCTION DUMP."},
			{Name: "stats", Arity: 2, Flags: whileBusy, Run: f.stats,
				Summary: "Counts the libraries and functions, and describes one that has run for too long."},
			{Name: "kill", Arity: 2, Flags: whileBusy, Run: f.kill,
				Summary: "Ends a function that has run for too long, unless it has written."},
		}},
	}}
}

func (f *Functions) load(c *command.Call) error {
	replace := false
	for ; c.Args.Len() > 1; replace = true {
		if !c.Args.Word("REPLACE") {
			return command.Errorf("ERR Unknown option given: %s", command.Excerpt(c.Args.Bytes()))
		}
	}
	source := c.Args.Bytes()
	if name, _, err := cutMetadata(source); err == nil && !replace && c.Tx.Store().Libraries().Library(name) != nil {
		return command.Errorf("ERR Library '%s' already exists", name)
	}
	loaded, err := f.compile(source, c.Replaying())
	if err == nil {
		err = c.Tx.Reserve(loaded.Size)
	}
	if err == nil {
		err = f.change(c, replace, func(set *library.Set) error { return set.Add([]*library.Library{loaded}, replace) })
	}
	if err == nil {
		c.Reply.BulkString(loaded.Name)
	}
	return err
}

// change frees the variables of the libraries that go, to which the machine's stacks may still point.
func (f *Functions) change(c *command.Call, removes bool, do func(*library.Set) error) error {
	if removes {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.machine.DropThreads()
	}
	return c.Tx.Databases().ChangeLibraries(do)
}

func replyOK(c *command.Call, err error) error {
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func (f *Functions) delete(c *command.Call) error {
	name := view(c.Args.Bytes())
	return replyOK(c, f.change(c, true, func(set *library.Set) error {
		if set.Library(name) == nil {
			return command.Error("ERR Library not found")
		}
		set.Delete(name)
		return nil
	}))
}

func (f *Functions) flush(c *command.Call) error {
	if c.Args.Len() > 1 {
		return c.SubcommandError()
	} else if _ = c.Args.Word("ASYNC") || c.Args.Word("SYNC"); c.Args.More() {
		return command.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	return replyOK(c, f.change(c, true, func(set *library.Set) error { set.Clear(); return nil }))
}

func dumpLibraries(c *command.Call) error {
	set := c.Tx.Store().Libraries()
	if err := c.Tx.Ask(memory.Work, set.Stats().Bytes); err != nil {
		return err
	}
	c.Reply.Bulk(rdb.LibrariesPayload(library.Sources(set.All())))
	return nil
}

func (f *Functions) restore(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	payload := c.Args.Bytes()
	flush, replace := c.Args.Word("FLUSH"), c.Args.Word("REPLACE")
	if c.Args.Word("APPEND"); c.Args.More() {
		return command.Error("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
	restored, err := f.compileAll(c, payload)
	if err != nil {
		return err
	}
	libraries := restored.All()
	err = f.change(c, flush || replace, func(set *library.Set) error {
		if flush {
			set.Clear()
		}
		return set.Add(libraries, replace)
	})
	if err == nil && c.Tx.Journaling() { // in a version that any replica reads
		args := slices.Clone(c.Args.All())
		args[0], args[2] = []byte("FUNCTION"), rdb.LibrariesPayload(library.Sources(libraries))
		c.Tx.Journal(args...)
	}
	return replyOK(c, err)
}

// compileAll reserves the memory of a payload's libraries as it compiles them.
func (f *Functions) compileAll(c *command.Call, payload []byte) (*library.Set, error) {
	set := new(library.Set)
	reserve := func(more int) error { return c.Tx.ReserveUpTo(set.Stats().Bytes + more) }
	c.Tx.Settle()
	err := rdb.ReadLibraries(payload, rdb.Options{Admit: reserve, Library: func(source []byte) error {
		loaded, err := f.compile(source, c.Replaying())
		if err == nil {
			err = reserve(loaded.Size)
		}
		if err == nil {
			err = set.Add([]*library.Library{loaded}, false)
		}
		return err
	}})
	if errors.Is(err, rdb.ErrFooter) {
		err = command.Error("ERR DUMP payload version or checksum are wrong")
	}
	return set, err
}

func listLibraries(c *command.Call) (err error) {
	var withCode bool
	var pattern *glob.Pattern
	for c.Args.More() {
		switch {
		case !withCode && c.Args.Word("WITHCODE"):
			withCode = true
		case pattern != nil || !c.Args.Word("LIBRARYNAME"):
			return command.Errorf("ERR Unknown argument %s", command.Excerpt(c.Args.Bytes()))
		case !c.Args.More():
			return command.Error("ERR library name argument was not given")
		default:
			if pattern, err = glob.Compile(bytes.ToLower(c.Args.Bytes())); err != nil {
				return err
			}
		}
	}
	libraries := slices.DeleteFunc(c.Tx.Store().Libraries().All(), func(l *library.Library) bool {
		return pattern != nil && !pattern.Match(bytes.ToLower(bytesOf(l.Name)))
	})
	c.Reply.Array(len(libraries))
	for _, l := range libraries {
		describeLibrary(c.Reply, l, withCode)
	}
	return nil
}

func writeTexts(w *resp.Writer, texts ...string) {
	for _, text := range texts {
		w.Bulk(bytesOf(text))
	}
}

func describeLibrary(w *resp.Writer, l *library.Library, withCode bool) {
	if withCode {
		w.Map(4)
		defer writeTexts(w, "library_code", l.Source)
	} else {
		w.Map(3)
	}
	writeTexts(w, "library_name", l.Name, "engine", engineName, "functions")
	w.Array(len(l.Functions))
	for _, f := range l.Functions {
		f.(*function).describe(w)
	}
}

func (f *function) describe(w *resp.Writer) {
	w.Map(3)
	if writeTexts(w, "name", f.label, "description"); f.description != nil {
		writeTexts(w, *f.description)
	} else {
		w.Null()
	}
	writeTexts(w, "flags")
	w.Set(len(f.names()))
	for _, name := range f.names() {
		w.Status(name)
	}
}

// stats has waited for every shard, so any function has either ended or become busy.
func (f *Functions) stats(c *command.Call) error {
	w, store, slow := c.Reply, c.Tx.Store(), f.slow.Load()
	if store.Busy() != nil && !errors.Is(store.BusyError(), f.busyError) {
		return store.BusyError()
	}
	w.Map(2)
	if writeTexts(w, "running_script"); slow == nil {
		w.Null()
	} else {
		w.Map(3)
		writeTexts(w, "name", slow.name, "command")
		w.Array(len(slow.request))
		writeTexts(w, slow.request...)
		writeTexts(w, "duration_ms")
		w.Int64(time.Since(slow.started).Milliseconds())
	}
	counts := store.Libraries().Stats()
	writeTexts(w, "engines")
	w.Map(1)
	writeTexts(w, engineName)
	w.Map(2)
	writeTexts(w, "libraries_count")
	w.Int(counts.Libraries)
	writeTexts(w, "functions_count")
	w.Int(counts.Functions)
	return nil
}
