package bitmap_test

import (
	"fmt"
	"log"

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

func ExampleGroup() {
	var monday, tuesday, wednesday bitmap.Bitmap
	monday.SetAll([]uint32{1, 2, 3, 4}, true)
	tuesday.SetAll([]uint32{2, 3, 5}, true)
	wednesday.SetAll([]uint32{3, 6}, true)
	days := bitmap.Group{Bitmaps: []*bitmap.Bitmap{&monday, &tuesday, &wednesday}}

	lapsed, _ := bitmap.ParseQuery("1 - any(2..3)", len(days.Bitmaps))
	fmt.Println("lapsed:", days.Count(lapsed))
	fmt.Println("retention:", days.Retention())
	fmt.Println("frequency:", days.Frequency())

	_, err := bitmap.ParseQuery("1 & 4", len(days.Bitmaps))
	fmt.Println(err)
	// Output:
	// lapsed: 2
	// retention: [4 2 1]
	// frequency: [4 1 1]
	// bad query at position 5: expected a key's position from 1 to 3
}

func ExampleBitmap_ToRoaring() {
	var buyers bitmap.Bitmap
	buyers.SetAll([]uint32{7, 3_000_000}, true)
	data, _ := buyers.ToRoaring() // what any Roaring library reads

	back, err := bitmap.FromRoaring(data)
	fmt.Println(len(data), "bytes hold", back.Count(), "ids", err)
	// Output: 28 bytes hold 2 ids <nil>
}

func ExampleBitmap_MarshalBinary() {
	var saved bitmap.Bitmap
	saved.Set(4_000_000_000, true)
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded bitmap.Bitmap
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Get(4_000_000_000), "from", len(data), "bytes")
	// Output: true from 37 bytes
}

func ExampleTimeline() {
	var week bitmap.Timeline
	for _, ids := range [][]uint32{{1, 2}, {2, 3}, {1, 3}} {
		day := new(bitmap.Bitmap)
		day.SetAll(ids, true)
		week.Days = append(week.Days, day)
	}
	fmt.Println(week.Series(2).Run()[0])
	fmt.Println(week.Lifecycle().Run()[0])
	fmt.Println(week.Cohorts(7, bitmap.CohortOptions{}).Run()[0])
	// Output:
	// [2 3 3]
	// [{2 0 0 0} {1 1 0 1} {0 1 1 1}]
	// [[2 1 1] [1 1] [0]]
}
