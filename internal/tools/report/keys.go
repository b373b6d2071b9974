package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/keyformat"
)

// dailyKeys is a key format, and the days for which the server has its key.
type dailyKeys struct {
	name      func(Day) string
	has       map[Day]bool
	data      Span // from the first day that has a key to the last
	estimated bool // the keys are HyperLogLogs
}

// findKeys looks for a format's keys on all days, not only those asked about, because who is new
// depends on earlier days and who returns on later ones.
func findKeys(ctx context.Context, server *cli.Server, text string, asked Span) (*dailyKeys, error) {
	var dates []time.Time
	for d := range asked.days {
		dates = append(dates, d.time())
	}
	if _, err := keyformat.Daily(text, dates); err != nil {
		return nil, err
	}
	format, err := keyformat.Parse(text)
	if err != nil {
		return nil, err
	}
	k := &dailyKeys{name: func(d Day) string { return format.Key(d.time()) }, has: map[Day]bool{}}
	reach := k.reach(asked)
	if reach.length() == 0 {
		return nil, fmt.Errorf("%q needs a whole date, such as %%Y%%m%%d, or else --from and --to", text)
	}
	days, err := existing(ctx, server, reach, k.name)
	if err != nil {
		return nil, err
	}
	if len(days) == 0 {
		example := today()
		if asked.length() > 0 {
			example = asked.First
		}
		return nil, fmt.Errorf("no day has a key in the format %q, such as %q", text, k.name(example))
	}
	var names []string
	for _, d := range days {
		k.has[d], names = true, append(names, k.name(d))
	}
	k.data = Span{days[0], days[len(days)-1]}
	k.estimated, err = areHyperLogLogs(ctx, server, names)
	return k, err
}

// reach is the days to look at. A format without a year or a month gives the same keys again in
// the next one, so it is not followed into that.
func (k *dailyKeys) reach(asked Span) Span {
	start := dayOf(2000, time.January, 1)
	tells := func(other Day) bool { return k.name(other) != k.name(start) }
	hasDay, hasMonth, hasYear := tells(start+1), tells(dayOf(2000, time.February, 1)), tells(dayOf(2001, time.January, 1))
	isWhole, cycle := hasDay && hasMonth && hasYear, asked
	switch year := asked.First.time().Year(); {
	case isWhole && asked.length() == 0:
		return Span{start, today() + 1}
	case isWhole:
		return Span{asked.First - maxDays, asked.Last + maxDays}
	case asked.length() == 0:
	case hasDay && hasMonth:
		cycle = Span{dayOf(year, time.January, 1), dayOf(year, time.December, 31)}
	case hasDay:
		cycle = Monthly.around(asked.First)
	}
	if asked.within(cycle) != asked {
		return asked
	}
	return cycle
}

// existing lists the days on which any of the formats has a key. Most years have none, so it first asks about many days at once.
func existing(ctx context.Context, server *cli.Server, s Span, formats ...func(Day) string) (days []Day, err error) {
	const keysAtOnce = 64
	days = slices.Collect(s.days)
	for _, length := range slices.Compact([]int{max(keysAtOnce/len(formats), 1), 1}) {
		stretches := slices.Collect(slices.Chunk(days, length))
		lists := make([][]string, len(stretches))
		for at, stretch := range stretches {
			for _, d := range stretch {
				for _, name := range formats {
					lists[at] = append(lists[at], name(d))
				}
			}
		}
		found, err := askEach(ctx, server, "EXISTS", lists)
		if err != nil {
			return nil, err
		}
		days = nil
		for at, count := range found {
			if count > 0 {
				days = append(days, stretches[at]...)
			}
		}
	}
	return days, nil
}

// areHyperLogLogs tells HyperLogLogs from bitmaps, which are both strings. It refuses a mixture, and other types.
func areHyperLogLogs(ctx context.Context, server *cli.Server, keys []string) (bool, error) {
	kinds, err := server.Kinds(ctx, keys)
	if err != nil {
		return false, err
	}
	bitmap, sketch, other := slices.Index(kinds, cli.Bitmap), slices.Index(kinds, cli.HyperLogLog), slices.Index(kinds, cli.OtherType)
	switch {
	case other >= 0:
		return false, fmt.Errorf("%q is neither a bitmap nor a HyperLogLog", keys[other])
	case bitmap >= 0 && sketch >= 0:
		return false, fmt.Errorf("%q is a HyperLogLog and %q is a bitmap, so they cannot be counted together", keys[sketch], keys[bitmap])
	}
	return sketch >= 0, nil
}

var errNoIDs = errors.New("a HyperLogLog does not know who is in it")

// findBitmaps is findKeys for a question that HyperLogLogs cannot answer.
func findBitmaps(ctx context.Context, server *cli.Server, text string, asked Span) (*dailyKeys, error) {
	k, err := findKeys(ctx, server, text, asked)
	if err == nil && k.estimated {
		err = fmt.Errorf("%q must name bitmaps: %w", text, errNoIDs)
	}
	return k, err
}

func today() Day { return dayOf(time.Now().Date()) }

// unfinished reports whether a day's key is still being written. The keys' time zone is not known, and
// may be a day ahead of ours.
func (k *dailyKeys) unfinished(d Day) bool {
	return k.has[d] && !k.has[d+1] && (d == today() || d == today()+1)
}

// count is how many days of a span have a key.
func (k *dailyKeys) count(s Span) (days int) {
	for d := range s.days {
		if k.has[d] {
			days++
		}
	}
	return days
}

// coverage says how much of a span the keys cover.
func (k *dailyKeys) coverage(s Span) coverage {
	switch days := k.count(s); {
	case days == 0:
		return missing
	case days < s.length() || k.unfinished(s.Last):
		return partial
	}
	return complete
}

// gaps lists the runs of days that have no key.
func (k *dailyKeys) gaps(s Span) []Span {
	gaps := []Span{}
	for d := range s.days {
		switch {
		case k.has[d]:
		case len(gaps) > 0 && gaps[len(gaps)-1].Last == d-1:
			gaps[len(gaps)-1].Last = d
		default:
			gaps = append(gaps, Span{d, d})
		}
	}
	return gaps
}

// list names a key for each day of a span. The days that have none, or come after until, get the name of
// no key, which the server reads as an empty set.
func (k *dailyKeys) list(s Span, until Day) (keys []string) {
	nobody := k.name(k.data.First) + "\x00"
	for d := range s.days {
		if k.has[d] && d <= until {
			keys = append(keys, k.name(d))
		} else {
			keys = append(keys, nobody)
		}
	}
	return keys
}

// all names a key for each day of a span.
func (k *dailyKeys) all(s Span) []string { return k.list(s, s.Last) }

// before names the keys that exist before a day, and at least one.
func (k *dailyKeys) before(day Day) []string {
	keys := k.all(Span{day - 1, day - 1})
	for d := range (Span{k.data.First, day - 2}).days {
		if k.has[d] {
			keys = append(keys, k.name(d))
		}
	}
	return keys
}
