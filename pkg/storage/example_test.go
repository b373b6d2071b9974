package storage_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/countmin"
)

func Example() {
	views, _ := countmin.New(100_000, 5)
	views.Add([]byte("/home"), 40)

	loaded, err := countmin.LoadLayout(views.Layout())
	from, to := views.Storage(), loaded.Storage()
	for offset := 0; err == nil && from.Len(offset) > 0; {
		chunk := from.View(offset, from.Len(offset)) // to a file and back
		err = to.Adopt(offset, bytes.Clone(chunk))
		offset += len(chunk)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Count([]byte("/home")))
	// Output: 40
}
