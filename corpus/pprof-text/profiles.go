// Writes Go's profiles in their text form, for corpus/pprof-text: go run -trimpath profiles.go FOLDER
package main

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte

//go:noinline
func awaitInput(stop chan bool) { <-stop }

//go:noinline
func awaitFrame(stop chan bool) { <-stop }

//go:noinline
func loadTexture() { kept = append(kept, make([]byte, 300_000)) }

//go:noinline
func drawScratch() { kept[0] = make([]byte, 40_000) }

func holdLock(lock *sync.Mutex, done *sync.WaitGroup) {
	lock.Lock()
	time.Sleep(2 * time.Millisecond)
	lock.Unlock()
	done.Done()
}

func main() {
	runtime.SetMutexProfileFraction(1)
	stop := make(chan bool)
	for range 5 {
		go awaitInput(stop)
	}
	for range 3 {
		go awaitFrame(stop)
	}
	for range 20 {
		loadTexture()
	}
	for range 200 {
		drawScratch()
	}
	var lock sync.Mutex
	var done sync.WaitGroup
	done.Add(4)
	for range 4 {
		go holdLock(&lock, &done)
	}
	done.Wait()
	runtime.GC()
	for _, name := range []string{"goroutine", "heap", "mutex"} {
		file, err := os.Create(filepath.Join(os.Args[1], name+".txt"))
		if err != nil || pprof.Lookup(name).WriteTo(file, 1) != nil || file.Close() != nil {
			os.Exit(1)
		}
	}
}
