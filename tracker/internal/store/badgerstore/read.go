package badgerstore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// A record is a version as a uvarint, then the value. The revision is the
// version of a record with no value.
const (
	itemPrefix  = "k"
	revisionKey = "r"
)

const (
	// pageBytes ends a page, with the item that passes it.
	pageBytes = 1 << 20
	// itemOverhead covers an item's version and lengths in any encoding.
	itemOverhead = 32
)

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) (store.Item, error) {
	item := store.Item{Key: key}
	err := s.view(ctx, func(txn *badger.Txn) (err error) {
		item.Version, item.Value, err = readRecord(txn, itemPrefix+key)
		return err
	})
	return item, err
}

// Scan implements store.Store.
func (s *Store) Scan(ctx context.Context, prefix, after string, limit int) (store.Page, error) {
	var page store.Page
	err := s.view(ctx, func(txn *badger.Txn) (err error) {
		if page.Revision, err = readRevision(txn); err != nil {
			return err
		}
		entries := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(itemPrefix + prefix)})
		defer entries.Close()
		size := 0
		for entries.Seek([]byte(itemPrefix + max(prefix, after+"\x00"))); entries.Valid(); entries.Next() {
			if size >= pageBytes || limit > 0 && len(page.Items) == limit {
				page.More = true
				break
			}
			item := store.Item{Key: string(entries.Item().Key()[len(itemPrefix):])}
			if item.Version, item.Value, err = decodeRecord(entries.Item()); err != nil {
				return err
			}
			page.Items = append(page.Items, item)
			size += len(item.Key) + len(item.Value) + itemOverhead
		}
		return nil
	})
	return page, err
}

func (s *Store) view(ctx context.Context, read func(*badger.Txn) error) error {
	s.reading.RLock()
	defer s.reading.RUnlock()
	if err := s.usable(ctx); err != nil {
		return err
	}
	if err := s.db.View(read); err != nil {
		return s.folder.unreadable(err)
	}
	return nil
}

func readRevision(txn *badger.Txn) (uint64, error) {
	revision, _, err := readRecord(txn, revisionKey)
	return revision, err
}

func readRecord(txn *badger.Txn, key string) (version uint64, value []byte, err error) {
	entry, err := txn.Get([]byte(key))
	if errors.Is(err, badger.ErrKeyNotFound) {
		return 0, nil, nil
	}
	if err != nil {
		return 0, nil, err
	}
	return decodeRecord(entry)
}

func decodeRecord(entry *badger.Item) (version uint64, value []byte, err error) {
	record, err := entry.ValueCopy(nil)
	if err != nil {
		return 0, nil, err
	}
	version, width := binary.Uvarint(record)
	if width <= 0 {
		return 0, nil, fmt.Errorf("the record %q is damaged", entry.Key())
	}
	return version, record[width:], nil
}

func encodeRecord(version uint64, value []byte) []byte {
	record := make([]byte, 0, binary.MaxVarintLen64+len(value))
	return append(binary.AppendUvarint(record, version), value...)
}
