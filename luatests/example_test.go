package luatests_test

import (
	"context"
	"fmt"
	"log"

	"github.com/memstage/memstage/luatests"
	"github.com/memstage/memstage/runtime/source"
)

// Inside a Go test, luatests.Run(t, "specs") does all of this, and makes each result a subtest.
func Example() {
	suite, err := source.FindSpecs([]string{"specs/memorystore"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	options := luatests.DefaultOptions()
	options.Filter, options.Seeds = "45 days", 3

	for _, file := range luatests.RunSpecs(context.Background(), suite.Specs, options, nil) {
		for _, test := range file.Tests {
			fmt.Println(test.Status, test.Name)
		}
	}
	// Output:
	// passed an expiration past 45 days (L)
	// passed a sorted map > keeps an item until it expires, for up to 45 days (D, L)
	// passed a hash map > keeps an item until it expires, for up to 45 days (D, L)
}
