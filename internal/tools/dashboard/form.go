package dashboard

import (
	"context"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/tools/report"
)

const (
	defaultRange = "90"
	allDays      = "all"
	givenDates   = "dates"
)

// A form is the state of the controls, which the URL's query holds. What the query leaves out is as the
// command line has it.
type form struct {
	Range, By, Filter, Split, Cohorts menu
	From, To                          string
}

// A menu allows only its choices, so that a visitor cannot count or list keys that were not offered.
type menu struct {
	Name, Label, Value string
	Choices            []choice
}

type choice struct{ Value, Label string }

func (m menu) offers(value string) bool {
	return slices.ContainsFunc(m.Choices, func(c choice) bool { return c.Value == value })
}

func (s *site) form(ctx context.Context, query url.Values) *form {
	first := s.first
	f := &form{
		From: first.From, To: first.To,
		Range: menu{"range", "Range", defaultRange, []choice{
			{"7", "Last 7 days"}, {"30", "Last 30 days"}, {defaultRange, "Last 90 days"}, {"365", "Last 365 days"},
			{allDays, "All time"}, {givenDates, "Chosen dates"},
		}},
		By:      menu{"by", "Period", string(first.By), []choice{{"", "Automatic"}, {"day", "Day"}, {"week", "Week"}, {"month", "Month"}}},
		Filter:  menu{"filter", "Filter", first.Filter, []choice{{"", "All users"}}},
		Split:   menu{"split", "Split", first.Split, []choice{{"", "None"}}},
		Cohorts: menu{"cohorts", "Cohorts", first.Cohorts, []choice{{"", "Active users"}, {report.FirstSeen, "New users"}}},
	}
	// A menu is narrow, so it leaves out the namespace that a name shares with the daily keys.
	namespace, _, _ := strings.Cut(first.Keys, ":")
	offer := func(m *menu, name string) {
		if !m.offers(name) {
			m.Choices = append(m.Choices, choice{name, strings.TrimPrefix(name, namespace+":")})
		}
	}
	offer(&f.Cohorts, first.Cohorts)
	offer(&f.Filter, first.Filter)
	for _, c := range s.catalogs {
		offer(&f.Split, c.pattern)
		segments, _ := c.find(ctx, s.server) // a view that is split by the pattern reports the error
		for _, segment := range segments {
			if !segment.IsDaily() {
				offer(&f.Filter, segment.Name)
			}
		}
	}
	if query.Has("from") || query.Has("to") {
		f.From, f.To = query.Get("from"), query.Get("to")
	}
	if f.From != "" || f.To != "" {
		f.Range.Value = givenDates
	}
	for _, m := range f.menus() {
		if query.Has(m.Name) {
			m.Value = query.Get(m.Name)
		}
	}
	return f
}

func (f *form) menus() []*menu { return []*menu{&f.Range, &f.By, &f.Filter, &f.Split, &f.Cohorts} }

// view changes the first view to what the controls say.
func (f *form) view(v report.View) (report.View, error) {
	v.By, v.Filter, v.Split, v.Cohorts = report.Unit(f.By.Value), f.Filter.Value, f.Split.Value, f.Cohorts.Value
	v.From, v.To = "", ""
	switch f.Range.Value {
	case givenDates:
		v.From, v.To = f.From, f.To
	case allDays:
	default:
		v.Latest, _ = strconv.Atoi(f.Range.Value)
	}
	if err := v.Check(); err != nil {
		return v, err
	}
	for _, m := range f.menus() {
		if !m.offers(m.Value) {
			return v, fmt.Errorf("%q is not among the choices for %s", m.Value, m.Label)
		}
	}
	return v, nil
}

func (f *form) html() (template.HTML, error) {
	controls, err := template.ParseFS(files, "controls.html")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = controls.Execute(&text, f)
	return template.HTML(text.String()), err
}

// Download is the address of the view's CSV.
func (f *form) Download() string {
	query := url.Values{"from": {f.From}, "to": {f.To}}
	for _, m := range f.menus() {
		query.Set(m.Name, m.Value)
	}
	return "report.csv?" + query.Encode()
}
