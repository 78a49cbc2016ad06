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
	textKey      = "text/"
	longestText  = 1 << 20
	longestShort = 4 << 10
	partSize     = 256 << 10
)

// text is a body or a note. A long one does not fit in a commit with the change
// that it belongs to, so its parts are stored first, under its hash.
type text struct {
	Short string `json:"short,omitempty"`
	Hash  string `json:"hash,omitempty"`
	Parts int    `json:"parts,omitzero"`
}

func (t text) key(part int) string { return fmt.Sprintf("%s%s/%d", textKey, t.Hash, part) }

func checkText(what, content string) error {
	switch {
	case len(content) > longestText:
		return invalid("the %s is over 1 MiB", what).try("keep it in a file, and name the file")
	case !utf8.ValidString(content):
		return invalid("the %s is not UTF-8", what).try("convert it first, with iconv for example")
	}
	return nil
}

// textOf is what stands for content in a record, once its parts are staged.
func textOf(content string) text {
	if len(content) <= longestShort {
		return text{Short: content}
	}
	return text{Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(content))), Parts: (len(content) + partSize - 1) / partSize}
}

func (db database) stage(ctx context.Context, what, content string) (text, error) {
	if err := checkText(what, content); err != nil {
		return text{}, err
	}
	staged := textOf(content)
	for i := range staged.Parts {
		part := store.Write{Key: staged.key(i), Value: append([]byte{recordFormat}, content[i*partSize:min((i+1)*partSize, len(content))]...)}
		err := db.change(ctx, event{What: "staged", Subject: part.Key}, func(tx *transaction) error {
			there, err := tx.store.Get(ctx, part.Key)
			if there.Version == 0 {
				tx.writes = append(tx.writes, part)
			}
			return err
		})
		if err != nil {
			return text{}, err
		}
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
