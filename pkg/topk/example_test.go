package topk_test

import (
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/topk"
)

func Example() {
	pages, _ := topk.New(topk.Shape{K: 2, Width: 1000, Depth: 5, Decay: 0.9})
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
	pages, _ := topk.New(topk.Shape{K: 1, Width: 1000, Depth: 5, Decay: 0.9})
	pages.Add([]byte("/home"), 40)
	atNoon := pages.Clone()
	pages.Add([]byte("/sale"), 90)
	fmt.Println(atNoon.Contains([]byte("/home")), pages.Contains([]byte("/home")))
	// Output: true false
}

func ExampleSketch_MarshalBinary() {
	saved, _ := topk.New(topk.Shape{K: 2, Width: 1000, Depth: 5, Decay: 0.9})
	saved.Add([]byte("alice"), 40)
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded topk.Sketch
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Contains([]byte("alice")))
	// Output: true
}
