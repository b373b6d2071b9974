package replication

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// auxDatabase is the field of a snapshot that says which database the stream has selected.
const auxDatabase = "repl-stream-db"

// maxStall is for how long in all a full copy may keep writes waiting.
const maxStall = 2 * time.Second

var errStallsWriters = errors.New("it takes its full copy too slowly: the memory that the copy holds is needed for writes")

// takeCopy takes two for a replica that must be told the length first: one is only measured.
func (f *feed) takeCopy(tx *keyspace.Tx) {
	for range either(f.endMark, 1, 2) {
		data := f.Files.Copy(tx)
		data.LeaveOut(f.withoutKeys, f.withoutLibraries)
		f.copies = append(f.copies, data)
	}
}

// sendCopy encodes the data straight to the connection, or refuses what the replica could not load.
func (f *feed) sendCopy() error {
	ctx, sent := context.WithCancel(f.ctx)
	defer sent()
	defer f.closeCopies()
	go f.yieldToWriters(ctx)
	data := f.copies[0]
	survey := data.Survey()
	if lacked := survey.Needs & f.lacks(f.Settings.Get()); lacked != 0 {
		return command.Errorf("ERR The data holds %s", lacked)
	}
	f.admit(func(s *Syncs) { s.Full, s.NotResumed = s.Full+1, s.NotResumed+either[int64](f.id == "?", 0, 1) })
	_ = f.Files.Flush(false)

	format := either(f.bitloom || f.redis8 || f.snapshotOnly, survey.Portable(), survey.ForOldReplica())
	format.Compact = f.bitloom
	aux := map[string]string{auxDatabase: strconv.Itoa(f.db)}
	greeting := either(f.plain, "", fmt.Sprintf("+FULLRESYNC %s %d\r\n", f.streamID, f.offset))
	mark := either(f.endMark, newID(), "")
	length := "EOF:" + mark
	if !f.endMark {
		var counted rdb.Counter
		if err := f.copies[1].Encode(&counted, format, aux); err != nil {
			return err
		}
		length = fmt.Sprint(counted)
	}
	_, err := io.WriteString(f, greeting+"$"+length+"\r\n")
	if err == nil {
		err = data.Encode(yielding{f}, format, aux)
	}
	if err == nil {
		_, err = io.WriteString(f, mark)
	}
	return err
}

func (f *feed) closeCopies() {
	for _, c := range f.copies {
		c.Close()
	}
}

// yieldToWriters drops the copy once clients' writes have waited too long for the memory that it holds.
func (f *feed) yieldToWriters(ctx context.Context) {
	before := f.Store.Budget.Stalled()
	sched.Every(ctx, tick, func() {
		if f.Store.Budget.Stalled()-before > maxStall {
			f.drop(errStallsWriters)
		}
	})
}

// A yielding writer lets clients be served in the middle of a long copy.
type yielding struct{ io.Writer }

func (w yielding) Write(p []byte) (int, error) {
	sched.Yield()
	return w.Writer.Write(p)
}
