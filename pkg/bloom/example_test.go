package bloom_test

import (
	"fmt"
	"log"
	"time"

	"github.com/bitloom/bitloom/pkg/bloom"
)

func Example() {
	seen, err := bloom.New(1_000_000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(seen.Add([]byte("alice")))
	fmt.Println(seen.Add([]byte("alice")))
	fmt.Println(seen.Contains([]byte("alice")), seen.Contains([]byte("bob")))
	// Output:
	// true <nil>
	// false <nil>
	// true false
}

func ExampleNonScaling() {
	seen, _ := bloom.New(2, 0.01, bloom.NonScaling())
	for _, name := range []string{"alice", "bob", "carol"} {
		fmt.Println(seen.Add([]byte(name)))
	}
	// Output:
	// true <nil>
	// true <nil>
	// false bloom: non-scaling filter is full
}

func ExampleFilter_AddEach() {
	seen, _ := bloom.New(10_000_000, 0.01)
	alice, bob, carol := []byte("alice"), []byte("bob"), []byte("carol")
	fmt.Println(seen.AddEach(nil, [][]byte{alice, bob, alice}))
	fmt.Println(seen.ContainsEach(nil, [][]byte{bob, carol}))
	// Output:
	// [true true false] <nil>
	// [true false]
}

func ExampleFilter_Prefetch() {
	seen, _ := bloom.New(10_000_000, 0.01)
	var batch []bloom.Hash
	for _, name := range []string{"alice", "bob", "alice"} {
		h := bloom.HashOf([]byte(name))
		seen.Prefetch(h)
		batch = append(batch, h)
	}
	for _, h := range batch {
		_, _ = seen.AddHash(h)
	}
	fmt.Println(seen.Len())
	// Output: 2
}

func ExampleLoadHeader() {
	original, _ := bloom.New(1000, 0.01)
	_, _ = original.Add([]byte("alice"))

	loaded, err := bloom.LoadHeader(original.Header())
	for offset := 0; err == nil; {
		chunk := original.Chunk(offset, 512)
		if chunk == nil {
			break
		}
		err = loaded.LoadChunk(offset, chunk)
		offset += len(chunk)
	}
	fmt.Println(err, loaded.Contains([]byte("alice")))
	// Output: <nil> true
}

func ExampleFilter_Merge() {
	monday, _ := bloom.New(1000, 0.01)
	tuesday, _ := bloom.New(1000, 0.01)
	_, _ = monday.Add([]byte("alice"))
	_, _ = tuesday.Add([]byte("bob"))
	fmt.Println(monday.Merge(tuesday), monday.Contains([]byte("bob")), monday.Len())

	larger, _ := bloom.New(5000, 0.01)
	fmt.Println(monday.Merge(larger))
	// Output:
	// <nil> true 2
	// bloom: source 0 has capacity 5000, not 1000
}

func ExampleFilter_MarshalBinary() {
	saved, _ := bloom.New(1000, 0.01)
	_, _ = saved.Add([]byte("alice"))
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded bloom.Filter
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Contains([]byte("alice")))
	// Output: true
}

func ExampleBudget() {
	upToOneMiB := bloom.Budget(func(bytes int) error {
		if bytes > 1<<20 {
			return fmt.Errorf("%d MiB is too much", bytes>>20)
		}
		return nil
	})
	_, err := bloom.New(100_000_000, 0.01, upToOneMiB)
	fmt.Println(err)
	// Output: 131 MiB is too much
}

func ExampleWindowed() {
	const hour = 60 * 60
	seen, err := bloom.NewWindowed(1000, 0.001, hour)
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	seen.Add([]byte("order-17"), noon.UnixMilli())
	fmt.Println(seen.Contains([]byte("order-17"), noon.Add(60*time.Minute).UnixMilli()))
	fmt.Println(seen.Contains([]byte("order-17"), noon.Add(75*time.Minute).UnixMilli()))
	// Output:
	// true
	// false
}
