package tracker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

const (
	textKey     = "text/"
	longestText = 1 << 20
)

// text is a body or a note. A long one does not fit in a commit with the change
// that it belongs to, so its parts are stored first, under its hash.
type text struct {
	Short string `json:"short,omitempty"`
	Hash  string `json:"hash,omitempty"`
	Parts int    `json:"parts,omitzero"`
}

func (t text) key(part int) string { return fmt.Sprintf("%s%s/%d", textKey, t.Hash, part) }

func (db database) stage(ctx context.Context, what, content string) (text, error) {
	const longestShort, partSize = 4 << 10, 256 << 10
	switch {
	case len(content) > longestText:
		return text{}, invalid("the %s is over 1 MiB", what).try("keep it in a file, and name the file")
	case !utf8.ValidString(content):
		return text{}, invalid("the %s is not UTF-8", what).try("convert it first, with iconv for example")
	case len(content) <= longestShort:
		return text{Short: content}, nil
	}
	staged := text{Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	for ; content != ""; staged.Parts++ {
		size := min(len(content), partSize)
		part := store.Write{Key: staged.key(staged.Parts), Value: append([]byte{recordFormat}, content[:size]...)}
		err := db.change(ctx, event{What: "staged", Subject: part.Key}, func(tx *transaction) error {
			tx.writes = append(tx.writes, part)
			return nil
		})
		if err != nil {
			return text{}, err
		}
		content = content[size:]
	}
	return staged, nil
}

func (db database) read(ctx context.Context, t text) (string, error) {
	var content strings.Builder
	content.WriteString(t.Short)
	for part := range t.Parts {
		item, err := db.store.Get(ctx, t.key(part))
		switch {
		case err != nil:
			return "", err
		case len(item.Value) == 0:
			return "", fmt.Errorf("the record %s is missing", t.key(part))
		}
		piece, err := payload(item)
		if err != nil {
			return "", err
		}
		content.Write(piece)
	}
	return content.String(), nil
}
