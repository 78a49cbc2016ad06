package feed

import (
	"context"
	"time"
)

// storeRest makes one listing of a burst of changes. The first change after a lull is not delayed.
const storeRest = 250 * time.Millisecond

// awaitStore has gates and tickets listed whenever the store changes, or fails: the listings say why.
func (f *Feeds) awaitStore(ctx context.Context) {
	var revision uint64
	var retry time.Duration
	for ctx.Err() == nil {
		var err error
		if revision, err = f.seat.Gates.Wait(ctx, revision); err == nil {
			retry = 0
		} else {
			revision, retry = 0, longer(retry)
		}
		f.relist.raise()
		f.reboard.raise()
		rest(ctx, max(retry, storeRest))
	}
}
