package bitmap_test

import (
	"fmt"

	"github.com/bitloom/bitloom/pkg/bitmap"
)

func Example() {
	var logins bitmap.Bitmap
	logins.Set(7, true)
	logins.Set(4_000_000_000, true)

	fmt.Println(logins.Count(), "users in", logins.Len(), "bytes")
	fmt.Println("after user 7 comes", logins.Find(true, 8, 8*logins.Len()))
	fmt.Println("held in under 16 KiB:", logins.Size() < 16<<10)
	// Output:
	// 2 users in 500000001 bytes
	// after user 7 comes 4000000000
	// held in under 16 KiB: true
}

func ExampleCombine() {
	monday := bitmap.FromBytes([]byte{0b1110_0000})
	tuesday := bitmap.FromBytes([]byte{0b0011_1000})

	fmt.Println("either day:", bitmap.Combine(bitmap.Or, monday, tuesday).Count())
	fmt.Println("came back:", bitmap.Combine(bitmap.And, monday, tuesday).Count())
	fmt.Println("stayed away:", bitmap.Combine(bitmap.Diff, monday, tuesday).Count())
	// Output:
	// either day: 5
	// came back: 1
	// stayed away: 2
}

func ExampleBitmap_Clone() {
	live := bitmap.FromBytes([]byte("a"))
	snapshot := live.Clone()
	defer snapshot.Release()

	live.Set(6, true)
	fmt.Printf("%s %s\n", snapshot.AppendRange(nil, 0, 1), live.AppendRange(nil, 0, 1))
	// Output: a c
}

func ExampleBitmap_SetField() {
	var b bitmap.Bitmap
	b.SetField(4, 8, 0xab)
	fmt.Printf("%x %x\n", b.AppendRange(nil, 0, b.Len()), b.Field(8, 4))
	// Output: 0ab0 b
}
