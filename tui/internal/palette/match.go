package palette

import "strings"

// How well a word matches, from the best.
const (
	wholeName = 100
	nameStart = 60
	wordStart = 50
	inName    = 35
	inRest    = 20
	scattered = 15
)

// score is 0 unless every word is in the name, perhaps with letters left out, or in the rest. All are in lower case.
func score(words []string, name, rest string) int {
	total := 1
	for _, word := range words {
		points := scoreWord(word, name, rest)
		if points == 0 {
			return 0
		}
		total += points
	}
	if len(words) > 0 && strings.Join(words, " ") == name {
		total += wholeName
	}
	return total
}

func scoreWord(word, name, rest string) int {
	switch at := strings.Index(name, word); {
	case at == 0:
		return nameStart
	case at > 0 && strings.IndexByte(" /-_.", name[at-1]) >= 0:
		return wordStart
	case at > 0:
		return inName
	case strings.Contains(rest, word):
		return inRest
	}
	gaps := 0
	for _, letter := range word {
		skipped, after, found := strings.Cut(name, string(letter))
		if !found {
			return 0
		}
		if name = after; skipped != "" {
			gaps++
		}
	}
	return max(scattered-gaps, 1)
}
