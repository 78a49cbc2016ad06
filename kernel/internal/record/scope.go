package record

import (
	"os"
	"path"
	"path/filepath"

	"github.com/jos-workstation/jos/kernel/internal/document"
	"github.com/jos-workstation/jos/kernel/ledger"
)

// CopyToScope leaves the ledger and seal of an ended run in .jos/replays of
// the folder that it ran under, where the format's other tools look for them.
func (r *Run) CopyToScope() error {
	if r.State.Plan.Scope == "" {
		return nil
	}
	scope, err := os.OpenRoot(filepath.Join(r.State.Plan.Scope, document.ScopeDir))
	if err != nil {
		return err
	}
	defer scope.Close()
	dir := path.Join("replays", r.ID)
	if err := scope.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if _, err := scope.Lstat("replays/.gitignore"); err != nil {
		if err := scope.WriteFile("replays/.gitignore", []byte("*\n"), 0o644); err != nil {
			return err
		}
	}
	for _, name := range []string{ledger.SealName, ledger.FileName} {
		source, err := os.ReadFile(r.path(name))
		if err != nil {
			return err
		}
		if err := scope.WriteFile(path.Join(dir, name), source, 0o600); err != nil {
			return err
		}
	}
	return nil
}
