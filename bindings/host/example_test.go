package host_test

import (
	"fmt"
	"log"

	"github.com/memstage/memstage/bindings"
	"github.com/memstage/memstage/bindings/host"
)

func ExampleRunText() {
	config := host.DefaultConfig()
	config.Servers = 3
	config.Log = func(m bindings.Message) { fmt.Println(m.Text) }

	result, err := host.RunText("count.luau", `
		local counters = game:GetService("MemoryStoreService"):GetHashMap("Counters")
		print(counters:UpdateAsync("servers", function(n) return (n or 0) + 1 end, 60))
	`, config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("failed:", result.Failed())
	// Unordered output:
	// 1
	// 2
	// 3
	// failed: false
}
