package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// A counter asks the server about one format's keys: for all their users, or for several segments at once.
type counter struct {
	ctx         context.Context
	server      *cli.Server
	view        View
	span        Span
	by          Unit
	keys        *dailyKeys
	cohortKeys  *dailyKeys // nil for first-seen cohorts
	skipCohorts bool
	steps       []*dailyKeys
	split       []string  // the segments' bitmaps
	results     []*counts // one for each of split, or else just one
}

// Count asks the server for a view's numbers. The segments are those that match its Split.
func Count(ctx context.Context, server *cli.Server, view View, segments []Segment, showProgress bool) (*Report, error) {
	all := &counter{ctx: ctx, server: server, view: view, results: []*counts{{}}}
	if err := all.findKeys(); err != nil {
		return nil, err
	}
	parts, err := all.divide(segments)
	if err != nil {
		return nil, err
	}
	tasks := append(all.tasks(), all.countFrequency)
	r := &Report{
		Title: view.Title, Keys: view.Keys, Span: all.span, By: all.by, Filter: view.Filter,
		Estimated: all.keys.estimated, Data: all.keys.data, Missing: all.keys.gaps(all.span),
		counts: all.results[0], NewInWords: all.newInWords(), view: view,
	}
	for _, part := range parts {
		tasks, r.Segments = append(tasks, part.tasks()...), append(r.Segments, part.results...)
	}
	if err := perform(tasks, showProgress); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Segments, func(a, b *counts) int { return cmp.Compare(b.Users, a.Users) })
	r.Notes = all.notes(parts)
	return r, nil
}

func (c *counter) tasks() []func() error {
	if c.keys.estimated {
		return []func() error{c.countActives}
	}
	return []func() error{c.countActives, c.countLifecycle, c.countCohorts, c.countFunnel}
}

func perform(tasks []func() error, showProgress bool) error {
	advance := func(int) {}
	if showProgress {
		progress := cli.StartProgress("Counting", int64(len(tasks)))
		defer progress.Close()
		advance = progress.Add
	}
	for _, task := range tasks {
		if err := task(); err != nil {
			return err
		}
		advance(1)
	}
	return nil
}

// findKeys settles the range, and finds every key that the view names.
func (c *counter) findKeys() (err error) {
	v := c.view
	if err := v.Check(); err != nil {
		return err
	}
	names := append(v.steps(), v.Keys, v.Filter)
	if v.Cohorts != FirstSeen {
		names = append(names, v.Cohorts)
	}
	if err := c.server.Parts.Check(names...); err != nil {
		return err
	}
	asked := Span{0, -1}
	if v.From != "" && v.To != "" {
		asked, _ = v.span(Span{})
	}
	if c.keys, err = findKeys(c.ctx, c.server, v.Keys, asked); err != nil {
		return err
	}
	if c.span, err = v.span(c.keys.data); err != nil {
		return err
	}
	if c.keys.count(c.span) == 0 {
		return fmt.Errorf("no day from %s to %s has a key; those of %q go from %s to %s",
			c.span.First, c.span.Last, v.Keys, c.keys.data.First, c.keys.data.Last)
	}
	c.by = v.unit(c.span)
	if c.keys.estimated {
		if v.Filter != "" || v.Funnel != "" {
			return fmt.Errorf("a filter or a funnel needs bitmaps, and %q has HyperLogLogs: %w", v.Keys, errNoIDs)
		}
		return nil
	}
	switch v.Cohorts {
	case FirstSeen:
	case "":
		c.cohortKeys = c.keys
	default:
		if c.cohortKeys, err = findBitmaps(c.ctx, c.server, v.Cohorts, c.span); err != nil {
			return err
		}
	}
	for _, format := range v.steps() {
		keys, err := findBitmaps(c.ctx, c.server, format, c.span)
		if err != nil {
			return err
		}
		c.steps = append(c.steps, keys)
	}
	return c.checkFilter()
}

func (c *counter) checkFilter() error {
	key := c.view.Filter
	if key == "" {
		return nil
	}
	if found, err := c.ask("EXISTS", key).Int(); err != nil || found == 0 {
		return cmp.Or(err, fmt.Errorf("the filter %q is not a key", key))
	}
	if estimated, err := areHyperLogLogs(c.ctx, c.server, []string{key}); err != nil || estimated {
		return cmp.Or(err, fmt.Errorf("the filter %q must be a bitmap: %w", key, errNoIDs))
	}
	return nil
}

// divide returns the counters of the segments.
func (c *counter) divide(segments []Segment) ([]*counter, error) {
	if len(segments) == 0 {
		return nil, nil
	}
	samples := []string{c.keys.name(c.keys.data.Last)}
	for _, segment := range segments {
		samples = append(samples, segment.sample)
	}
	if _, err := areHyperLogLogs(c.ctx, c.server, samples); err != nil {
		return nil, err
	}
	if segments[0].IsDaily() {
		return c.divideDaily(segments)
	}
	if c.keys.estimated {
		return nil, fmt.Errorf("HyperLogLogs can be split only by a pattern with a date: %w", errNoIDs)
	}
	part := *c
	part.results = nil
	for _, segment := range segments {
		part.split, part.results = append(part.split, segment.Name), append(part.results, &counts{Segment: segment.Name})
	}
	return []*counter{&part}, nil
}

// divideDaily gives each segment a counter of its own keys. A small segment has no users on some days, so a
// day is missing only if none of them has a key.
func (c *counter) divideDaily(segments []Segment) (parts []*counter, err error) {
	var formats []func(Day) string
	for _, segment := range segments {
		formats = append(formats, segment.daily)
	}
	days, err := existing(c.ctx, c.server, c.keys.data, formats...)
	if err != nil {
		return nil, err
	}
	if len(days) == 0 {
		return nil, fmt.Errorf("%q has no key on any of the days of %q", c.view.Split, c.view.Keys)
	}
	has := map[Day]bool{}
	for _, d := range days {
		has[d] = true
	}
	for _, segment := range segments {
		part := *c
		part.keys = &dailyKeys{name: segment.daily, has: has, data: Span{days[0], days[len(days)-1]}, estimated: c.keys.estimated}
		part.results = []*counts{{Segment: segment.Name}}
		// The keys of the funnel and of given cohorts do not say which segment a user is in.
		part.steps, part.skipCohorts = nil, c.cohortKeys != nil && c.cohortKeys != c.keys
		if c.cohortKeys == c.keys {
			part.cohortKeys = part.keys
		}
		parts = append(parts, &part)
	}
	return parts, nil
}

// ask sends a counting command.
func (c *counter) ask(words ...any) *redis.Cmd {
	return c.server.Patient.Do(c.ctx, c.server.Parts.Across(words...)...)
}

// askEach sends a counting command once for each list of keys, and returns the counts.
func askEach(ctx context.Context, server *cli.Server, command string, lists [][]string) (counts []int64, err error) {
	pipe := server.Patient.Pipeline()
	for _, keys := range lists {
		pipe.Do(ctx, server.Parts.Across(appendKeys([]any{command}, keys)...)...)
	}
	replies, err := pipe.Exec(ctx)
	for _, reply := range replies {
		count, _ := reply.(*redis.Cmd).Int64()
		counts = append(counts, count)
	}
	return counts, err
}

// sweep sends a command with the counter's filter and split, and returns an array for each of its results.
// An argument that is a list of keys is sent with its length before it.
func (c *counter) sweep(args ...any) (replies [][]any, err error) {
	if c.view.Filter != "" {
		args = append(args, "FILTER", c.view.Filter)
	}
	if c.split != nil {
		args = append(args, "SPLIT", c.split)
	}
	var words []any
	for _, arg := range args {
		if keys, isList := arg.([]string); isList {
			words = appendKeys(append(words, len(keys)), keys)
		} else {
			words = append(words, arg)
		}
	}
	reply, err := c.ask(words...).Slice()
	if err != nil || c.split == nil {
		return [][]any{reply}, err
	}
	for _, part := range reply {
		array, _ := part.([]any)
		replies = append(replies, array)
	}
	return replies, nil
}

func appendKeys(words []any, keys []string) []any {
	for _, key := range keys {
		words = append(words, key)
	}
	return words
}

// integers reads an array of a reply.
func integers(reply any) (values []int64) {
	array, _ := reply.([]any)
	for _, element := range array {
		value, _ := element.(int64)
		values = append(values, value)
	}
	return values
}

// lengths is the argument of BY for some periods.
func lengths(periods []Span) string {
	var texts []string
	for _, p := range periods {
		texts = append(texts, strconv.Itoa(p.length()))
	}
	return strings.Join(texts, ",")
}

// withHistory returns the keys and the argument of BY for some periods, with all earlier days as one more before them.
func (c *counter) withHistory(periods []Span) (keys []string, by string) {
	s := Span{periods[0].First, periods[len(periods)-1].Last}
	history := c.keys.before(s.First)
	return append(history, c.keys.all(s)...), fmt.Sprint(len(history), ",", lengths(periods))
}
