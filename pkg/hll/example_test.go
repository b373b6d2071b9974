package hll_test

import (
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/hll"
)

func visitors(first, end int) *hll.Sketch {
	s := hll.New()
	for id := first; id < end; id++ {
		s.Add(fmt.Appendf(nil, "user:%d", id))
	}
	return s
}

func Example() {
	s := hll.New()
	for _, name := range []string{"ant", "bee", "ant", "cat"} {
		s.Add([]byte(name))
	}
	fmt.Println(s.Count())
	// Output: 3 <nil>
}

func ExampleUnion() {
	monday, tuesday := visitors(0, 60_000), visitors(40_000, 100_000)

	var both hll.Union
	both.Add(monday)
	both.Add(tuesday)
	fmt.Println(both.Count())

	week := hll.New()
	week.Merge(&both)
	fmt.Println(week.Count())
	// Output:
	// 99471 <nil>
	// 99471 <nil>
}

func ExampleParse() {
	stored := visitors(0, 5).AppendBytes(nil) // what Redis's GET would return

	s, err := hll.Parse(stored)
	if err != nil {
		panic(err)
	}
	fmt.Println(s.Count())
	// Output: 5 <nil>
}

func ExampleSketch_MarshalBinary() {
	saved := visitors(0, 5)
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded hll.Sketch
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Count())
	// Output: 5 <nil>
}
