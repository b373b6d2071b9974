package countmin_test

import (
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/countmin"
)

func Example() {
	width, depth := countmin.Dimensions(0.001, 0.01)
	views, _ := countmin.New(width, depth)
	views.Add([]byte("/home"), 40)
	views.Add([]byte("/pricing"), 2)
	fmt.Println(width, depth, views.Count([]byte("/home")), views.Count([]byte("/jobs")), views.Total())
	// Output: 2000 7 40 0 42
}

func ExampleSketch_Merge() {
	week, _ := countmin.New(2000, 5)
	today := week.Clone()
	week.Add([]byte("/home"), 100)
	today.Add([]byte("/home"), 7)
	err := week.Merge(countmin.Source{Sketch: week, Weight: 1}, countmin.Source{Sketch: today, Weight: 2})
	fmt.Println(week.Count([]byte("/home")), err)
	// Output: 114 <nil>
}

func ExampleSketch_MarshalBinary() {
	saved, _ := countmin.New(2000, 5)
	saved.Add([]byte("alice"), 40)
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded countmin.Sketch
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Count([]byte("alice")))
	// Output: 40
}
