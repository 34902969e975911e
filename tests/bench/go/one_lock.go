// usage: one_lock GOROUTINES STEPS_INSIDE STEPS_OUTSIDE MILLISECONDS
//
// Goroutines take one mutex in a loop. It prints their rounds, and then Go's block profile.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

//go:noinline
func work(x uint64, steps int) uint64 {
	for i := 0; i < steps; i++ {
		x = x*6364136223846793005 + 1
	}
	return x
}

type State struct {
	mu    sync.Mutex
	value uint64
}

func main() {
	var numbers [4]int
	for i := range numbers {
		numbers[i], _ = strconv.Atoi(os.Args[i+1])
	}
	runtime.SetBlockProfileRate(1)
	state := &State{}
	var stop, rounds uint64
	var done sync.WaitGroup
	for g := 0; g < numbers[0]; g++ {
		done.Add(1)
		go func() {
			defer done.Done()
			var own uint64
			for ; atomic.LoadUint64(&stop) == 0; own++ {
				state.mu.Lock()
				state.value = work(state.value, numbers[1])
				state.mu.Unlock()
				work(own, numbers[2])
			}
			atomic.AddUint64(&rounds, own)
		}()
	}
	time.Sleep(time.Duration(numbers[3]) * time.Millisecond)
	atomic.StoreUint64(&stop, 1)
	done.Wait()
	fmt.Println("rounds", rounds)
	pprof.Lookup("block").WriteTo(os.Stdout, 1)
}
