package store

import (
	"errors"
	"fmt"
)

// Every implementation takes what is within these limits and refuses the rest,
// so data can move between them.
const (
	// MaxKeyBytes bounds a key. A key is any bytes, and not empty.
	MaxKeyBytes = 1 << 10
	// MaxCommitKeys bounds the reads of one commit, and its writes.
	MaxCommitKeys = 5_000
	// MaxCommitBytes bounds the keys and values of one commit together.
	MaxCommitBytes = 1 << 20
)

// CheckKey says why key cannot be stored, if so.
func CheckKey(key string) error {
	if key == "" {
		return errors.New("the store takes no empty key")
	}
	if len(key) > MaxKeyBytes {
		return fmt.Errorf("the key %.40q... has %d bytes and the store takes %d; use a shorter name", key, len(key), MaxKeyBytes)
	}
	return nil
}

// CheckCommit says which limit a commit breaks, if any.
func CheckCommit(reads []Read, writes []Write) error {
	if keys := max(len(reads), len(writes)); keys > MaxCommitKeys {
		return fmt.Errorf("the change touches %d keys and the store takes %d at once; split it", keys, MaxCommitKeys)
	}
	size := 0
	for _, read := range reads {
		if err := CheckKey(read.Key); err != nil {
			return err
		}
		size += len(read.Key)
	}
	for _, write := range writes {
		if err := CheckKey(write.Key); err != nil {
			return err
		}
		size += len(write.Key) + len(write.Value)
	}
	if size > MaxCommitBytes {
		return fmt.Errorf("the change has %d bytes and the store takes %d at once; shorten or split it", size, MaxCommitBytes)
	}
	return nil
}
