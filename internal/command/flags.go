package command

// Flags describe a command.
type Flags uint32

// The flags that Redis reports.
const (
	Write       Flags = 1 << iota // may change data
	ReadOnly                      // reads data and changes none
	DenyOOM                       // may add data, so is refused when memory is full
	Fast                          // takes about constant time
	Admin                         // is for operators
	NoMulti                       // is refused inside MULTI
	NoAuth                        // runs before AUTH
	PubSub                        // publishes or subscribes
	Dangerous                     // can harm other clients, though it is not Admin
	NoScript                      // is refused inside a script, as are its subcommands
	AllowBusy                     // runs, with no shard, while a script keeps the server busy
	Blocking                      // may wait for another client
	SkipSlowLog                   // is left out of SLOWLOG, because the commands that it runs have entries of their own
)

// The flags that steer the dispatcher.
const (
	// Alone keeps a command from sharing its locks with its neighbours in a pipeline. It is for one
	// that changes the session, takes locks itself, waits for anything but keys, or leaves work for after unlocking.
	Alone Flags = 1 << (iota + 16)
	// AllShards locks the whole keyspace.
	AllShards
	// AllShardsInTransaction is for a command that otherwise locks nothing, or one shard at a time.
	AllShardsInTransaction
	// LocksMoreKeys lets a command give keys that it meets to Tx.ExtendTo. Such commands run one at a time.
	LocksMoreKeys
	// Immediate runs a command at once inside MULTI.
	Immediate
	// WhileSubscribed allows a command on a RESP2 connection that has subscriptions.
	WhileSubscribed
	// MayReplicate makes a command that is not a Write wait under CLIENT PAUSE WRITE.
	MayReplicate
	// NeedsData makes a command that neither reads nor writes keys wait for the end of loading.
	NeedsData
	// Scripted marks a command that runs a script.
	Scripted
	// StoresElements marks a command whose arguments a file can give back only in one piece, unlike a string.
	StoresElements
	// RunsQueue marks EXEC.
	RunsQueue
)

// impliedFlags returns the flags that follow from others.
func impliedFlags(f Flags) (implied Flags) {
	if f&(Admin|NoAuth|NoMulti|Immediate|Scripted) != 0 {
		implied |= NoScript
	}
	if f&Admin != 0 {
		implied |= Alone
	}
	if f&Scripted != 0 {
		implied |= LocksMoreKeys
	}
	if f&NoAuth != 0 {
		implied |= AllowBusy
	}
	return implied
}
