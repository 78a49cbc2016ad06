package badgerstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	formatFile = "format"
	format     = 1
)

// CheckFormat refuses a folder that a newer jos wrote. It changes nothing, and
// a folder that does not exist passes.
func CheckFormat(dir string) error {
	path := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return unusable(dir, err)
	}
	found, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || found < 1 {
		return fmt.Errorf("cannot read the store in %s: %s holds no format number; %s", dir, path, damageAdvice)
	}
	if found > format {
		return fmt.Errorf("the store in %s has format %d and this jos reads only up to %d; upgrade jos", dir, found, format)
	}
	return nil
}

// markFormat writes the format file of a new store, whole or not at all.
func markFormat(dir string) error {
	path := filepath.Join(dir, formatFile)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(draft, format)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	parent, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
