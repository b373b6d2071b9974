package topk_test

import (
	"fmt"

	"github.com/bitloom/bitloom/pkg/topk"
)

func Example() {
	pages, _ := topk.New(topk.Shape{K: 2, Width: 1000, Depth: 5, Decay: 0.9}, nil)
	pages.Add([]byte("/home"), 40)
	pages.Add([]byte("/jobs"), 3)
	if expelled, ok := pages.Add([]byte("/pricing"), 12); ok {
		fmt.Printf("%s dropped out\n", expelled)
	}
	for _, e := range pages.List() {
		fmt.Printf("%s %d\n", e.Item, e.Count)
	}
	// Output:
	// /jobs dropped out
	// /home 40
	// /pricing 12
}

func ExampleSketch_Clone() {
	pages, _ := topk.New(topk.Shape{K: 1, Width: 1000, Depth: 5, Decay: 0.9}, nil)
	pages.Add([]byte("/home"), 40)
	atNoon := pages.Clone()
	pages.Add([]byte("/sale"), 90)
	fmt.Println(atNoon.Contains([]byte("/home")), pages.Contains([]byte("/home")))
	// Output: true false
}
