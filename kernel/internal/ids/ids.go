// Package ids makes the format's identifiers, hashes and signatures.
package ids

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"
)

// HashPrefix begins every hash that the format writes.
const HashPrefix = "sha256:"

// ZeroHash is what the first link of a chain points to.
const ZeroHash = HashPrefix + "0000000000000000000000000000000000000000000000000000000000000000"

// EmptyHash is the hash of no bytes.
const EmptyHash = HashPrefix + "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// Mint makes a fresh identifier such as run_01K…, which sorts by time.
func Mint(kind string, now time.Time) string {
	return kind + "_" + ulid.MustNew(ulid.Timestamp(now), rand.Reader).String()
}

// Stable makes an identifier of the minted shape that is the same for the same seed.
func Stable(kind string, seed []byte) string {
	sum := sha256.Sum256(seed)
	return kind + "_" + ulid.ULID(sum[:16]).String()
}

// Hex is the SHA-256 of data in lowercase hexadecimal.
func Hex(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// HexOf is Hex of all that a reader gives.
func HexOf(r io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, r)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Hash is the SHA-256 of data as the format writes it.
func Hash(data []byte) string { return HashPrefix + Hex(data) }

const keyPrefix = "ed25519:"

// Key is a public key as text: ed25519: and its bytes in base64.
func Key(key ed25519.PublicKey) string { return keyPrefix + base64.StdEncoding.EncodeToString(key) }

// ParseKey reads what Key wrote.
func ParseKey(text string) (ed25519.PublicKey, bool) {
	encoded, prefixed := strings.CutPrefix(text, keyPrefix)
	key, err := base64.StdEncoding.Strict().DecodeString(encoded)
	return key, prefixed && err == nil && len(key) == ed25519.PublicKeySize
}

// Sign signs message, and returns the signature in base64.
func Sign(key ed25519.PrivateKey, message []byte) string {
	return base64.StdEncoding.EncodeToString(ed25519.Sign(key, message))
}

// Signed reports whether the key with this text made signature over message.
func Signed(keyText, signature string, message []byte) bool {
	key, ok := ParseKey(keyText)
	raw, err := base64.StdEncoding.Strict().DecodeString(signature)
	return ok && err == nil && ed25519.Verify(key, message, raw)
}
