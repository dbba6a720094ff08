package threads

import (
	"errors"
	"io"
	"sync"
)

// Pipeline passes a stream of items through three stages. next makes them, one at a time, until
// it returns io.EOF; work runs on several at once; use gets them in their order, on the caller's
// goroutine, and may end the stream with io.EOF too. Items are used again, and so keep their buffers.
func Pipeline[Item any](threads int, next, work, use func(*Item) error) error {
	var err error
	if threads <= 1 {
		for item := new(Item); err == nil; {
			for _, stage := range []func(*Item) error{next, work, use} {
				if err == nil {
					err = stage(item)
				}
			}
		}
	} else {
		const outsideWork = 2 // items: the one that next makes, and the one that use has
		err = overlap(threads+outsideWork, next, work, use)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func overlap[Item any](items int, next, work, use func(*Item) error) error {
	type slot struct {
		item Item
		done chan error
	}
	free, inOrder := make(chan *slot, items), make(chan *slot, items)
	stop := make(chan struct{})
	for range items {
		free <- &slot{done: make(chan error, 1)}
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer close(stop)
	running.Go(func() {
		for {
			select {
			case <-stop:
				return
			case s := <-free:
				inOrder <- s
				if err := next(&s.item); err != nil {
					s.done <- err
					return
				}
				running.Go(func() { s.done <- work(&s.item) })
			}
		}
	})
	for {
		s := <-inOrder
		err := <-s.done
		if err == nil {
			err = use(&s.item)
		}
		if err != nil {
			return err
		}
		free <- s
	}
}
