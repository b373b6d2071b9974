package admin

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist"
)

// UsualSaving returns what a shutdown with no option saves.
func UsualSaving(settings *config.Settings) persist.Saving {
	if len(settings.SavePoints) > 0 {
		return persist.SaveIfPossible
	}
	return persist.NoSave
}

func shutdown(c *command.Call, abandonScript func(*command.Call) bool) error {
	var save, noSave, force, now, abort bool
	for given := c.Args.Len(); c.Args.More(); {
		switch {
		case c.Args.Word("SAVE"):
			save = true
		case c.Args.Word("NOSAVE"):
			noSave = true
		case c.Args.Word("FORCE"):
			force = true
		case given == 1 && c.Args.Word("ABORT"):
			abort = true
		case c.Args.Word("NOW"):
			now = true
		default:
			return command.ErrSyntax
		}
	}
	saving := UsualSaving(c.Settings())
	switch {
	case save && noSave:
		return command.ErrSyntax
	case abort:
		return command.Error("ERR No shutdown in progress.")
	case !noSave && c.Tx.Store().Busy() != nil:
		return c.Tx.Store().BusyError()
	case save:
		saving = persist.MustSave
	case noSave:
		saving, force = persist.NoSave, abandonScript(c) || force
	}
	if c.Session.Host.(Host).Shutdown(saving, force, now) != nil {
		return command.Error("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	c.Session.Closing = true
	return nil
}
