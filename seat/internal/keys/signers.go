package keys

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jos-workstation/jos/seat/internal/stored"
)

const signersName = "signers.json"

// Signer is a key that the user has trusted or revoked.
type Signer struct {
	Key     string    `json:"key"`
	Name    string    `json:"name,omitempty"`
	Revoked bool      `json:"revoked,omitzero"`
	Since   time.Time `json:"since"`
}

type signersFile struct {
	Format  int      `json:"format"`
	Signers []Signer `json:"signers"`
}

// Signers lists the keys that the user has ruled on.
func (f Folder) Signers() ([]Signer, error) {
	file, err := stored.Read[signersFile](filepath.Join(string(f), signersName), format)
	if file == nil {
		return nil, err
	}
	return file.Signers, nil
}

// Rule records a ruling in the place of any earlier one on the same key.
func (f Folder) Rule(signer Signer) error {
	return stored.Locked(string(f), func() error {
		signers, err := f.Signers()
		if err != nil {
			return err
		}
		signers = slices.DeleteFunc(signers, func(earlier Signer) bool { return earlier.Key == signer.Key })
		return stored.Write(filepath.Join(string(f), signersName), signersFile{format, append(signers, signer)})
	})
}

// ParsePrivate reads an Ed25519 key: its 32-byte seed in base64 or hexadecimal, or PKCS #8 in PEM.
func ParsePrivate(text string) (ed25519.PrivateKey, bool) {
	text = strings.TrimSpace(text)
	if block, _ := pem.Decode([]byte(text)); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes) // what fails to parse is no such key either
		key, ok := parsed.(ed25519.PrivateKey)
		return key, ok
	}
	for _, decode := range []func(string) ([]byte, error){hex.DecodeString, base64.StdEncoding.DecodeString} {
		if seed, err := decode(text); err == nil && len(seed) == ed25519.SeedSize {
			return ed25519.NewKeyFromSeed(seed), true
		}
	}
	return nil, false
}
