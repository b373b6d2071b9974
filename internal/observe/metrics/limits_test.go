package metrics

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

func TestScrapesDoNotPileUpBehindAStalledServer(t *testing.T) {
	stalled, resume := make(chan struct{}), make(chan struct{})
	handler := Handler(Source{
		Info:     func() string { stalled <- struct{}{}; <-resume; return "" },
		Commands: command.NewTable(),
		Store:    keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(1 << 30)}),
	})
	scrape := func() int {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
		return response.Code
	}
	var scrapes sync.WaitGroup
	for range maxScrapes {
		scrapes.Go(func() { assert.Equal(t, http.StatusOK, scrape()) })
		<-stalled
	}
	assert.Equal(t, http.StatusServiceUnavailable, scrape())
	close(resume)
	scrapes.Wait()
}
