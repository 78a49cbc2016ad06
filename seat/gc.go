package seat

import (
	"os"
	"path/filepath"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/kernel/ledger"
	"github.com/jos-workstation/jos/seat/internal/stored"
)

// Collect removes the runs in which nothing has happened since before, and
// returns their ids. A run that is alive or has a gate open is never removed.
func (r *Runs) Collect(before time.Time, dryRun bool) ([]string, error) {
	if err := r.seat.onlyPersons("removing the records of runs"); err != nil && !dryRun {
		return nil, err
	}
	dirs, err := r.folders()
	if err != nil {
		return nil, err
	}
	var removed []string
	for _, dir := range dirs {
		if !collectable(dir, before) {
			continue
		}
		if removed = append(removed, filepath.Base(dir)); dryRun {
			continue
		}
		if err := removeWhole(dir); err != nil {
			return removed[:len(removed)-1], stored.Unwritable(r.dir, err)
		}
		r.active.remove(dir)
	}
	return removed, nil
}

func collectable(dir string, before time.Time) bool {
	summary, isRun := kernel.Peek(dir)
	if !isRun || summary.Alive || summary.Status == kernel.Waiting {
		return false
	}
	if !summary.Ended.IsZero() {
		return summary.Ended.Before(before)
	}
	info, err := os.Stat(filepath.Join(dir, ledger.FileName))
	if err != nil || !info.ModTime().Before(before) {
		return false
	}
	run, err := kernel.Open(dir)
	return err != nil || len(run.Gates()) == 0
}

// removeWhole renames a folder first, so that no reader meets half a run.
func removeWhole(dir string) error {
	gone := filepath.Join(filepath.Dir(dir), ".removed-"+filepath.Base(dir))
	if err := os.Rename(dir, gone); err != nil {
		return err
	}
	return os.RemoveAll(gone)
}
