package report

import (
	_ "embed"
	"html/template"
	"io"
	"strconv"
)

//go:embed page.html
var pageSource string

// shades is how many classes of colour the heat map has in page.html.
const shades = 8

// A page is a report with what its drawings need.
type page struct {
	*report
	First, Last, Peak   day
	Average             int64
	Activity, Histogram chart
	Overall             []share // retention over all the cohorts that are old enough
	Hottest             float64
}

type share struct{ Part, Whole int64 }

func (r *report) writePage(out io.Writer) error {
	p := page{report: r, First: r.Days[0], Last: r.Days[len(r.Days)-1], Peak: r.Days[0], Overall: make([]share, r.Follow)}
	var active []int64
	var visits int64
	for _, d := range r.Days {
		active, visits = append(active, d.Active), visits+d.Active
		if d.Active > p.Peak.Active {
			p.Peak = d
		}
		for later, returned := range d.Returned {
			p.Overall[later].Part += returned
			p.Overall[later].Whole += d.Cohort
			p.Hottest = max(p.Hottest, percent(returned, d.Cohort))
		}
	}
	p.Average = (visits + int64(len(active))/2) / int64(len(active))
	p.Activity = newChart(active, func(at int) string { return r.Days[at].Date.Format("Jan 2") })
	p.Histogram = newChart(r.Frequency, func(at int) string { return strconv.Itoa(at + 1) })

	layout, err := template.New("page").Funcs(template.FuncMap{
		"number":  number,
		"percent": percent,
		"next":    func(n int) int { return n + 1 },
		"share":   func(part, whole int64) share { return share{part, whole} },
		"shade":   func(s share) int { return min(int(shades*percent(s.Part, s.Whole)/max(p.Hottest, 0.1)), shades-1) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return layout.Execute(out, p)
}
