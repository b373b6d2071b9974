package dashboard

import (
	"context"
	"embed"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/report"
)

//go:embed controls.html controls.js
var files embed.FS

// maxCounting is how many views are counted at once, so that visitors cannot keep the server from its work.
const maxCounting = 2

// A site is the pages of one dashboard.
type site struct {
	server   *cli.Server
	first    report.View // what the command line asked for
	catalogs []*catalog
	counting chan struct{}
}

func newSite(server *cli.Server, first report.View, patterns []string) *site {
	s := &site{server: server, first: first, counting: make(chan struct{}, maxCounting)}
	if first.Split != "" && !slices.Contains(patterns, first.Split) {
		patterns = append(patterns, first.Split)
	}
	for _, pattern := range patterns {
		s.catalogs = append(s.catalogs, &catalog{pattern: pattern})
	}
	return s
}

// check counts the first view, so that a mistake in the options is shown to whoever made it.
func (s *site) check(ctx context.Context) error {
	for _, c := range s.catalogs {
		if _, err := c.find(ctx, s.server); err != nil {
			return err
		}
	}
	_, err := s.count(ctx, s.form(ctx, nil))
	return err
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	mux.HandleFunc("GET /report.csv", s.serveCSV)
	mux.Handle("GET /controls.js", http.FileServerFS(files))
	return mux
}

func (s *site) count(ctx context.Context, f *form) (r *report.Report, err error) {
	view, err := f.view(s.first)
	if err != nil {
		return nil, err
	}
	var segments []report.Segment
	for _, c := range s.catalogs {
		if c.pattern == view.Split {
			if segments, err = c.find(ctx, s.server); err != nil {
				return nil, err
			}
		}
	}
	select {
	case s.counting <- struct{}{}:
		defer func() { <-s.counting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return report.Count(ctx, s.server, view, segments, false)
}

// answer counts the view that a URL holds.
func (s *site) answer(ctx context.Context, query url.Values) (f *form, r *report.Report, status int, err error) {
	f = s.form(ctx, query)
	switch r, err = s.count(ctx, f); {
	case err == nil:
		f.From, f.To = r.First.String(), r.Last.String()
		return f, r, http.StatusOK, nil
	case s.server.Ping(ctx).Err() != nil:
		return f, nil, http.StatusBadGateway, fmt.Errorf("the server does not answer: %w", err)
	}
	return f, nil, http.StatusBadRequest, err
}

func (s *site) servePage(w http.ResponseWriter, request *http.Request) {
	f, r, status, err := s.answer(request.Context(), request.URL.Query())
	page := report.Page{Title: s.first.Title, Report: r}
	if err != nil {
		page.Problem = "This view cannot be shown: " + err.Error() + "."
	}
	if page.Controls, err = f.html(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = page.Write(w) // the visitor has left
}

func (s *site) serveCSV(w http.ResponseWriter, request *http.Request) {
	_, r, status, err := s.answer(request.Context(), request.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), status)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="users-%s-to-%s.csv"`, r.First, r.Last))
	// Excel reads a file as UTF-8 only if it begins with a byte-order mark.
	_, _ = io.WriteString(w, "\ufeff")
	_ = r.WriteCSV(w)
}
