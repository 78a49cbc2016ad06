package jsontree

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/jos-workstation/jos/kernel/internal/fault"
)

const byteOrderMark = "\xef\xbb\xbf"

func checkEncoding(source []byte) *fault.Problem {
	const useFmt = "`jos fmt FILE` saves it again as plain UTF-8"
	switch {
	case bytes.HasPrefix(source, []byte(byteOrderMark)):
		return problemAt(source, 0, "document starts with a byte order mark (BOM)", useFmt)
	case utf16Order(source) != nil:
		return problemAt(source, 0, "document is not UTF-8: it was saved as UTF-16", useFmt)
	case utf8.Valid(source):
		return nil
	}
	offset := 0
	for {
		r, size := utf8.DecodeRune(source[offset:])
		if r == utf8.RuneError && size == 1 {
			return problemAt(source, offset, "document is not UTF-8", "save it as UTF-8; this byte is from another encoding, such as Windows-1252")
		}
		offset += size
	}
}

// utf16Order recognises UTF-16 by its mark, or by the zero byte beside the
// ASCII character that a document starts with.
func utf16Order(source []byte) binary.ByteOrder {
	if len(source) < 2 {
		return nil
	}
	switch a, b := source[0], source[1]; {
	case a == 0xff && b == 0xfe, a != 0 && b == 0:
		return binary.LittleEndian
	case a == 0xfe && b == 0xff, a == 0 && b != 0:
		return binary.BigEndian
	}
	return nil
}

// PlainUTF8 turns text that was saved with a byte order mark, or as UTF-16,
// into UTF-8 with no mark. Anything else, damaged UTF-16 too, stays as it is.
func PlainUTF8(source []byte) []byte {
	if order := utf16Order(source); order != nil && len(source)%2 == 0 {
		units := make([]uint16, len(source)/2)
		for i := range units {
			units[i] = order.Uint16(source[2*i:])
		}
		if runes := utf16.Decode(units); slices.Equal(utf16.Encode(runes), units) {
			source = []byte(string(runes))
		}
	}
	return bytes.TrimPrefix(source, []byte(byteOrderMark))
}
