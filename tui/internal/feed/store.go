package feed

import (
	"context"
	"sync"
	"time"

	"github.com/jos-workstation/jos/tui/internal/ui"
)

// storeRest makes one listing of a burst of changes. The first change after a lull is not delayed.
const storeRest = 250 * time.Millisecond

// awaitStore has gates and tickets listed whenever the store changes, or fails: the listings say why.
func (f *Feeds) awaitStore(ctx context.Context) {
	for retry := time.Duration(0); ctx.Err() == nil; rest(ctx, retry) {
		if revision, err := f.seat.Gates.Wait(ctx, 0); err == nil {
			retry = 0
			f.followKeeper(ctx, revision)
		}
		f.storeChanged()
		retry = longer(retry)
	}
}

// followKeeper returns when the store fails, or has another keeper.
func (f *Feeds) followKeeper(ctx context.Context, revision uint64) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		if f.seat.AwaitNewKeeper(ctx) == nil {
			cancel()
			f.send(ui.Notice{Text: "The store's keeper stopped; a new one takes over"})
		}
	})
	for err := error(nil); err == nil; revision, err = f.seat.Gates.Wait(ctx, revision) {
		f.storeChanged()
		rest(ctx, storeRest)
	}
}

func (f *Feeds) storeChanged() {
	f.relist.raise()
	f.reboard.raise()
}
