// Package keys keeps the key that signs for this user, and the keys of others that the user trusts.
package keys

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat/internal/stored"
)

const (
	format      = 1
	signingName = "signing.json"
)

// Folder is the keys/ folder of a home.
type Folder string

type signingFile struct {
	Format int    `json:"format"`
	Seed   []byte `json:"ed25519_seed"`
}

// Signing returns the user's key, or nil if none has been made yet.
func (f Folder) Signing() (ed25519.PrivateKey, error) {
	path := filepath.Join(string(f), signingName)
	file, err := stored.Read[signingFile](path, format)
	if file == nil {
		return nil, err
	}
	if len(file.Seed) != ed25519.SeedSize {
		return nil, kernel.Errorf(kernel.CodeUnexecutable, "%s holds no key", path).Try("restore it from a backup, or move it away to get a new key")
	}
	return ed25519.NewKeyFromSeed(file.Seed), nil
}

// EnsureSigning returns the user's key, making it if need be. Processes that
// race to make it all end up with the same one.
func (f Folder) EnsureSigning() (ed25519.PrivateKey, error) {
	if key, err := f.Signing(); key != nil || err != nil {
		return key, err
	}
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // it never fails
	if err := stored.Create(filepath.Join(string(f), signingName), signingFile{format, seed}); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return f.Signing()
}
