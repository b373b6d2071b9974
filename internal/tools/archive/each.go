package archive

import (
	"errors"
	"fmt"
	"os"

	"github.com/bitloom/bitloom/internal/tools/dictionary"
)

// A refusal concerns one key or file, and does not keep the others from being tried.
type refusal string

func (r refusal) Error() string { return string(r) }

// each does a job for every item and prints how it went. Any error but a refusal or a damaged file stops it.
func each(items []string, verb string, job func(item string) (outcome string, err error)) error {
	failed := 0
	for _, item := range items {
		outcome, err := job(item)
		_, refused := errors.AsType[refusal](err)
		switch {
		case err == nil:
			fmt.Println(outcome)
		case refused || errors.Is(err, errDamaged) || errors.Is(err, dictionary.ErrForeign):
			fmt.Fprintf(os.Stderr, "%q: %v\n", item, err)
			failed++
		default:
			return fmt.Errorf("%q: %w", item, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d could not be %s", failed, len(items), verb)
	}
	return nil
}
