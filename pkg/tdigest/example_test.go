package tdigest_test

import (
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/tdigest"
)

func Example() {
	latencies, _ := tdigest.New(100)
	for ms := range 1000 {
		_ = latencies.Add(float64(ms + 1))
	}
	fmt.Printf("median %.0f, p99 %.0f, within 250 ms: %.2f\n", latencies.Quantile(0.5), latencies.Quantile(0.99), latencies.CDF(250))
	// Output: median 500, p99 990, within 250 ms: 0.25
}

func ExampleDigest_Merge() {
	week, _ := tdigest.New(100)
	today := week.Clone()
	_ = week.Add(10, 20, 30)
	_ = today.Add(40, 500)
	err := week.Merge(today)
	fmt.Println(week.Count(), week.Quantile(0.5), week.TrimmedMean(0.2, 0.8), week.Max(), err)
	// Output: 5 30 30 500 <nil>
}

func ExampleDigest_MarshalBinary() {
	saved, _ := tdigest.New(100)
	_ = saved.Add(3, 1, 2)
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded tdigest.Digest
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Quantile(0.5))
	// Output: 2
}
