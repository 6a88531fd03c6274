package cache

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const lockRetryDelay = 5 * time.Millisecond

// nameLock is the right to check, build or remove the entry of one name.
type nameLock struct{ file *flock.Flock }

// tryLock returns nil if someone else holds the lock.
func tryLock(dir string) (*nameLock, error) {
	file := flock.New(dir+lockSuffix, flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if locked, err := file.TryLock(); !locked {
		return nil, err
	}
	// The last holder may have unlinked the file after it was opened here.
	if !holdsCurrentFile(file) {
		return nil, file.Close()
	}
	return &nameLock{file}, nil
}

func holdsCurrentFile(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	current, currentErr := os.Stat(lock.Path())
	return heldErr == nil && currentErr == nil && os.SameFile(held, current)
}

func waitForLock(ctx context.Context, dir string) (*nameLock, error) {
	for {
		if lock, err := tryLock(dir); lock != nil || err != nil {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lockRetryDelay):
		}
	}
}

func (l *nameLock) release() {
	_ = os.Remove(l.file.Path())
	_ = l.file.Close()
}
