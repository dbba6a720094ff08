package lock

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

const (
	heartbeatName     = ".heartbeat"
	heartbeatInterval = time.Second
)

// startHeartbeat shows other machines that this run is alive, by a count in a file. Their clocks need not agree with ours.
func startHeartbeat(staging string) (stop func()) {
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for beat := 0; ; beat++ {
			select {
			case <-stopped:
				return
			case <-time.After(heartbeatInterval):
				// If this fails because the lock is lost, so does publishing.
				_ = os.WriteFile(filepath.Join(staging, heartbeatName), []byte(strconv.Itoa(beat)), 0o666)
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}

// watch follows another run's heartbeat.
type watch struct {
	path, beat string
	changed    time.Time
}

func newWatch(staging string) *watch {
	w := &watch{path: filepath.Join(staging, heartbeatName), changed: time.Now()}
	w.beat = w.read()
	return w
}

func (w *watch) read() string {
	beat, _ := os.ReadFile(w.path) // there is none before the first
	return string(beat)
}

// state is alive at a beat, and dead after so long a silence.
func (w *watch) state(silence time.Duration) state {
	if beat := w.read(); beat != w.beat {
		w.beat = beat
		w.changed = time.Now()
		return alive
	}
	if time.Since(w.changed) > silence {
		return dead
	}
	return unknown
}
