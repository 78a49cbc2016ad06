// Package terms turns text into the words by which it is found. Stored indexes
// are made of these, so a change here needs an index under a new name.
package terms

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// longest bounds a term, in bytes, so that it fits in a key.
const longest = 48

// OfText is the terms to index, with their repeats.
func OfText(text string) []string { return split(text, true) }

// OfQuery is the terms to look up. Where words are not spaced it has only pairs
// of characters, as a single one is in too many texts.
func OfQuery(text string) []string { return split(text, false) }

func unspaced(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer)
}

func split(text string, singles bool) (terms []string) {
	outside := func(r rune) bool { return r != '_' && !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	for word := range strings.FieldsFuncSeq(unaccent(text), outside) {
		for rest := []rune(word); len(rest) > 0; {
			end := 1
			for end < len(rest) && unspaced(rest[end]) == unspaced(rest[0]) {
				end++
			}
			if unspaced(rest[0]) {
				terms = append(terms, pairs(rest[:end], singles)...)
			} else {
				terms = append(terms, stems(rest[:end])...)
			}
			rest = rest[end:]
		}
	}
	return terms
}

// unaccent leaves the marks of other scripts, where they make another letter.
func unaccent(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

func pairs(run []rune, singles bool) (terms []string) {
	for i := range run {
		if singles || len(run) == 1 {
			terms = append(terms, string(run[i]))
		}
		if i > 0 {
			terms = append(terms, string(run[i-1:i+1]))
		}
	}
	return terms
}

// stems is a word's own and, for an identifier, those of its parts: parseConfig
// is found by parse_config, by parseconfig and by config.
func stems(word []rune) (terms []string) {
	var spaced []rune
	for i, r := range word {
		// The s of URLs starts no word, but the rver of HTTPServer does.
		startsWord := i+2 < len(word) && unicode.IsLower(word[i+1]) && unicode.IsLower(word[i+2])
		if i > 0 && (unicode.IsUpper(r) && (!unicode.IsUpper(word[i-1]) || startsWord) || endsInNumber(word, i)) {
			spaced = append(spaced, '_')
		}
		spaced = append(spaced, r)
	}
	parts := strings.FieldsFunc(string(spaced), func(r rune) bool { return r == '_' })
	if whole := strings.Join(parts, ""); len(parts) > 1 {
		if bare := strings.TrimRight(whole, "0123456789"); len(parts) > 2 && bare != whole && bare != "" {
			parts = append(parts, bare)
		}
		parts = append(parts, whole)
	}
	for _, part := range parts {
		if part = fold(part); !english.IsStopWord(part) {
			part = english.Stem(part, true)
			terms = append(terms, strings.ToValidUTF8(part[:min(len(part), longest)], ""))
		}
	}
	return terms
}

// endsInNumber is true at the 256 of sha256, and not within a hash or at the 1 of v1.
func endsInNumber(word []rune, at int) bool {
	return at >= 2 && unicode.IsLetter(word[at-1]) && unicode.IsLetter(word[at-2]) && !slices.ContainsFunc(word[at:], func(r rune) bool { return !unicode.IsDigit(r) })
}

// fold also spells out the letters that have no accent to take off.
func fold(word string) string {
	var folded strings.Builder
	for _, r := range strings.ToLower(word) {
		if at := strings.IndexRune("ßæœøłđıς", r); at >= 0 {
			folded.WriteString([]string{"ss", "ae", "oe", "o", "l", "d", "i", "σ"}[at/2]) // each is two bytes
		} else {
			folded.WriteRune(r)
		}
	}
	return folded.String()
}
