package engine_test

import (
	"fmt"
	"log"
	"time"

	"github.com/memstage/memstage/engine"
)

func Example() {
	store := engine.New(engine.DefaultLimits())
	board := store.SortedMap("Board")

	start := engine.Caller{}
	ada := engine.Item{Key: "ada", Value: `"gold"`, SortKey: engine.NumberKey(90)}
	bob := engine.Item{Key: "bob", Value: `"iron"`, SortKey: engine.NumberKey(40)}
	if _, err := board.Set(start, ada, time.Minute); err != nil {
		log.Fatal(err)
	}
	if _, err := board.Set(start, bob, time.Hour); err != nil {
		log.Fatal(err)
	}

	for _, now := range []time.Duration{time.Second, 2 * time.Minute} {
		top, _ := board.Range(engine.Caller{Now: now}, engine.RangeOptions{Descending: true, Count: 1}, nil)
		fmt.Println(now, top[0].Key, top[0].Value)
	}
	_, err := board.Get(start, "")
	fmt.Println(err)
	// Output:
	// 1s ada "gold"
	// 2m0s bob "iron"
	// InvalidParameter: The key field is required.
}

func ExampleMap_CommitUpdate() {
	totals := engine.New(engine.DefaultLimits()).HashMap("Totals")
	var c engine.Caller

	item, err := totals.BeginUpdate(c, "log", time.Hour)
	if err == nil { // another server gets in first
		_, err = totals.Set(c, engine.Item{Key: "log", Value: "1"}, time.Hour)
	}

	for attempt, committed := 1, false; err == nil && !committed; attempt++ {
		fmt.Printf("transform %d sees %q\n", attempt, item.Value)
		item.Value += "2"
		item, committed, err = totals.CommitUpdate(c, item, time.Hour, attempt)
	}
	fmt.Println(item.Value, err)
	// Output:
	// transform 1 sees ""
	// transform 2 sees "1"
	// 12 <nil>
}

func ExampleQueue_Read() {
	jobs := engine.New(engine.DefaultLimits()).Queue("Jobs")
	var c engine.Caller
	for priority, job := range []string{`"later"`, `"urgent"`} {
		if err := jobs.Add(c, job, time.Hour, float64(priority)); err != nil {
			log.Fatal(err)
		}
	}

	values, id, _ := jobs.Read(c, engine.ReadOptions{Count: 1, Invisibility: engine.DefaultInvisibility}, nil)
	fmt.Println(values, jobs.Backlog(c.Now).Invisible)
	if err := jobs.Remove(c, id); err != nil {
		log.Fatal(err)
	}
	fmt.Println(jobs.Size(c, false))
	// Output:
	// ["urgent"] 1
	// 1 <nil>
}
