// A table of sessions, and a report on it that holds everyone up. docs/go.md finds and fixes that.
package main

import (
	"fmt"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

type Table struct {
	mu       sync.Mutex
	lastSeen map[int]int
}

func (t *Table) Touch(session, now int) {
	t.mu.Lock()
	t.lastSeen[session] = now
	t.mu.Unlock()
}

// The time by which half of the sessions were last seen.
func (t *Table) Median() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	times := make([]int, 0, len(t.lastSeen))
	for _, seen := range t.lastSeen {
		times = append(times, seen)
	}
	sort.Ints(times)
	return times[len(times)/2]
}

func main() {
	table := &Table{lastSeen: map[int]int{}}
	for n := 0; n < 20_000; n++ {
		table.Touch(n, n*n%1_000_003)
	}
	var requests uint64
	for w := 0; w < 8; w++ {
		go func(n int) {
			for ; ; n += 7919 {
				table.Touch(n%20_000, n*n%1_000_003)
				atomic.AddUint64(&requests, 1)
				time.Sleep(100 * time.Microsecond)
			}
		}(w)
	}
	for began := time.Now(); time.Since(began) < 2*time.Second; time.Sleep(time.Millisecond) {
		table.Median()
	}
	fmt.Println(atomic.LoadUint64(&requests), "requests")
}
