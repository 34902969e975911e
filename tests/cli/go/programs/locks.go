// Every shape of lock at once, each with a holder that sleeps. It prints what Go's own block profile
// says of the time spent waiting for them, in nanoseconds.
//
// With the argument "stuck" its goroutines wait for ever. With "hot" they fight for a minute.
package main

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const hold = 5 * time.Millisecond

type Ledger struct {
	total int
	guard sync.Mutex
}

//go:noinline
func (l *Ledger) Audit() {
	l.guard.Lock()
	defer l.guard.Unlock()
	time.Sleep(hold)
}

//go:noinline
func (l *Ledger) Post() {
	l.guard.Lock()
	l.total++
	l.guard.Unlock()
}

// Readers wait for a slow writer.
type Routes struct {
	hops  map[int]int
	table sync.RWMutex
}

//go:noinline
func (r *Routes) Reload() {
	r.table.Lock()
	time.Sleep(hold)
	r.table.Unlock()
}

//go:noinline
func (r *Routes) Find() int {
	r.table.RLock()
	defer r.table.RUnlock()
	return r.hops[0]
}

// A writer waits for a slow reader.
type Index struct {
	size int
	sync.RWMutex
}

//go:noinline
func (i *Index) Scan() {
	i.RLock()
	time.Sleep(hold)
	i.RUnlock()
}

//go:noinline
func (i *Index) Insert() {
	i.Lock()
	i.size++
	i.Unlock()
}

type Queue struct {
	length int
	sync.Mutex
}

//go:noinline
func keep(lock sync.Locker, length time.Duration) {
	lock.Lock()
	time.Sleep(length)
	lock.Unlock()
}

type Server struct{ queues []Queue }

//go:noinline
func (s *Server) Push(n int) {
	s.queues[n].Lock()
	time.Sleep(hold)
	s.queues[n].Unlock()
}

var registry sync.Mutex

var shards [4]struct {
	count int
	mu    sync.Mutex
}

var stop int32
var running sync.WaitGroup

func repeat(goroutines int, work func()) {
	for ; goroutines > 0; goroutines-- {
		running.Add(1)
		go func() {
			defer running.Done()
			for atomic.LoadInt32(&stop) == 0 {
				work()
				time.Sleep(time.Millisecond)
			}
		}()
	}
}

func contend() {
	ledger, routes, index := &Ledger{}, &Routes{}, &Index{}
	server := &Server{make([]Queue, 2)}
	var local sync.Mutex
	repeat(1, ledger.Audit)
	repeat(3, ledger.Post)
	repeat(1, routes.Reload)
	repeat(3, func() { routes.Find() })
	repeat(1, index.Scan)
	repeat(1, index.Insert)
	repeat(2, func() { server.Push(0) })
	repeat(2, func() { server.Push(1) })
	repeat(2, func() { keep(&registry, hold) })
	repeat(2, func() { keep(&shards[2].mu, hold) })
	repeat(2, func() {
		local.Lock()
		time.Sleep(hold)
		local.Unlock()
	})
	time.Sleep(600 * time.Millisecond)
	atomic.StoreInt32(&stop, 1)
	running.Wait()
}

// In cycles, of the records that have such a function.
func blocked(part string) (cycles int64) {
	records := make([]runtime.BlockProfileRecord, 1000)
	count, _ := runtime.BlockProfile(records)
	for _, record := range records[:count] {
		frame, _ := runtime.CallersFrames(record.Stack()).Next()
		if strings.Contains(frame.Function, part) {
			cycles += record.Cycles
		}
	}
	return cycles
}

func main() {
	ledger := &Ledger{}
	switch strings.Join(os.Args[1:], " ") {
	case "stuck":
		ledger.guard.Lock()
		repeat(3, ledger.Post)
		time.Sleep(100 * time.Millisecond)
		println("ready")
		time.Sleep(time.Minute)
	case "hot":
		for g := 0; g < 8; g++ {
			go func() {
				for {
					ledger.guard.Lock()
					ledger.total++
					runtime.Gosched()
					ledger.guard.Unlock()
				}
			}()
		}
		for began := time.Now(); time.Since(began) < time.Minute; {
			ledger.Post()
			println("alive")
			time.Sleep(20 * time.Millisecond)
		}
	default:
		// A wait of known length tells how long a cycle is, and gives the probes time to go in.
		runtime.SetBlockProfileRate(1)
		began := time.Now()
		<-time.After(300 * time.Millisecond)
		cycleNs := float64(time.Since(began)) / float64(blocked("chanrecv"))
		contend()
		println("blocked", int64(cycleNs*float64(blocked("Mutex"))))
	}
}
