package onboard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/jos-workstation/jos/seat/internal/stored"
)

const (
	// ManifestName is the manifest's file in jos's home.
	ManifestName   = "onboarding.json"
	manifestFormat = 1
)

// manifest is what it takes to undo onboarding.
type manifest struct {
	Format int `json:"format"`
	// Files is by absolute path.
	Files map[string]record `json:"files"`
	// Folders lists those that onboarding made.
	Folders []string `json:"folders"`
	path    string
}

// record is one edited file.
type record struct {
	Runner string `json:"runner"`
	// Name is the file's path in the runner's folder.
	Name    string `json:"name"`
	Program string `json:"program"`
	// Original is the file without jos, and Written the SHA-256 of it with jos.
	// Where Written is empty, Original is only an outline.
	Original content `json:"original"`
	Written  string  `json:"written"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (m Machine) manifest() (*manifest, error) {
	path := filepath.Join(m.Home, ManifestName)
	found, err := stored.Read[manifest](path, manifestFormat)
	if found == nil {
		found = &manifest{}
	}
	if found.Files == nil {
		found.Files = map[string]record{}
	}
	found.Format, found.path = manifestFormat, path
	return found, err
}

// withManifest runs work while no other jos onboards, and then removes the
// folders that were made for onboarding and are empty again.
func (m Machine) withManifest(dryRun bool, work func(*manifest)) error {
	if dryRun {
		kept, err := m.manifest()
		if err == nil {
			work(kept)
		}
		return err
	}
	made := absentFolders(m.Home)
	return stored.Locked(m.Home, func() error {
		kept, err := m.manifest()
		if err != nil {
			return err
		}
		kept.made(made)
		work(kept)
		return kept.tidy()
	})
}

func (mf *manifest) made(folders []string) {
	mf.Folders = slices.Compact(slices.Sorted(slices.Values(append(mf.Folders, folders...))))
}

func (mf *manifest) save() error { return stored.Write(mf.path, mf) }

func (mf *manifest) tidy() error {
	if len(mf.Files) == 0 {
		if err := os.Remove(mf.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return stored.Unwritable(filepath.Dir(mf.path), err)
		}
	}
	for i, folder := range slices.Backward(mf.Folders) {
		if err := syscall.Rmdir(folder); err == nil || errors.Is(err, fs.ErrNotExist) {
			mf.Folders = slices.Delete(mf.Folders, i, i+1)
		}
	}
	if len(mf.Files) == 0 {
		return nil
	}
	return mf.save()
}
