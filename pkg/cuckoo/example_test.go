package cuckoo_test

import (
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/cuckoo"
)

func Example() {
	online, err := cuckoo.New(1_000_000, cuckoo.Expansion(2))
	if err != nil {
		log.Fatal(err)
	}
	alice := []byte("alice")
	if err := online.Add(alice); err != nil {
		log.Fatal(err)
	}
	fmt.Println(online.Contains(alice))
	online.Delete(alice)
	fmt.Println(online.Contains(alice))
	// Output:
	// true
	// false
}

func ExampleFilter_Count() {
	cart, _ := cuckoo.New(1024)
	for _, product := range []string{"tea", "milk", "tea"} {
		_ = cart.Add([]byte(product))
	}
	fmt.Println(cart.Count([]byte("tea")), cart.Count([]byte("rice")))
	// Output: 2 0
}

func ExampleExpansion() {
	fixed, _ := cuckoo.New(1024, cuckoo.Expansion(0))
	var err error
	for err == nil {
		err = fixed.Add([]byte("tea")) // two buckets of two slots
	}
	fmt.Println(fixed.Len(), err)
	// Output: 4 cuckoo: filter is full
}

func ExampleFilter_MarshalBinary() {
	saved, _ := cuckoo.New(1000)
	_ = saved.Add([]byte("alice"))
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded cuckoo.Filter
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Contains([]byte("alice")))
	// Output: true
}
