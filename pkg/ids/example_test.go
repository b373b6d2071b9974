package ids_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/bitloom/bitloom/pkg/ids"
)

func Example() {
	users := ids.New()
	for _, id := range []string{"1790000000000000001", "ada@example.com", "1790000000000000001"} {
		offset, _ := users.Assign([]byte(id))
		fmt.Println(offset)
	}
	name, _ := users.AppendName(nil, 1)
	fmt.Printf("%d ids; the second is %s\n", users.Len(), name)
	// Output:
	// 0
	// 1
	// 0
	// 2 ids; the second is ada@example.com
}

func ExampleDict_AssignMany() {
	fmt.Println(ids.New().AssignMany(bytes.Fields([]byte("x9 k2 x9"))))
	// Output: [0 1 0] <nil>
}

func ExampleDict_AssignAll() {
	users, visitors := ids.New(), bytes.Fields([]byte("x9 k2 x9"))
	err := users.AssignAll(visitors, nil, func(i int, offset uint32) {
		fmt.Printf("%s is bit %d\n", visitors[i], offset)
	})
	fmt.Println(err)
	// Output:
	// x9 is bit 0
	// k2 is bit 1
	// x9 is bit 0
	// <nil>
}

func ExampleDict_Forget() {
	users, ada := ids.New(), []byte("ada@example.com")
	fmt.Println(users.Assign(ada))
	fmt.Println(users.Forget(ada))
	fmt.Println(users.Assign(ada))
	// Output:
	// 0 <nil>
	// 1
	// 1 <nil>
}

func ExampleDict_Clone() {
	users := ids.New()
	before := users.Clone()
	defer before.Release()
	_, _ = users.Assign([]byte("x9"))
	_, found := before.Offset([]byte("x9"))
	fmt.Println(found)
	// Output: false
}

func ExampleDict_MarshalBinary() {
	saved := ids.New()
	_, _ = saved.Assign([]byte("alice"))
	data, err := saved.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded ids.Dict
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Offset([]byte("alice")))
	// Output: 0 true
}
