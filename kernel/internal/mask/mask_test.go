package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func masked(values []string, cut bool, writes ...string) string {
	var out strings.Builder
	w := NewWriter(&out, values)
	for _, text := range writes {
		_, _ = w.Write([]byte(text))
	}
	_ = w.Close(cut)
	return out.String()
}

func TestMasking(t *testing.T) {
	for got, want := range map[string]string{
		masked([]string{"token"}, false, "a to", "k", "en b tok"):          "a *** b tok",
		masked([]string{"line-one\nline-two"}, false, "line-two line-one"): "*** ***",
		masked([]string{"token"}, true, "a tok"):                           "a ***",
		masked([]string{"ab", "abcd", "cde"}, false, "-abc", "de-"):        "-***-",
		masked([]string{"a\nb"}, false, "a\n", "ba\nb."):                   "******.",
	} {
		if got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
	var out strings.Builder
	if _, _ = NewWriter(&out, []string{"token"}).Write([]byte("a line\n")); out.String() != "a line\n" {
		t.Errorf("output that cannot be a value was held back: %q", out.String())
	}
}

func TestHowWritesAreSplitChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func(length int) (text string) {
		for range length {
			text += string("abc"[random.IntN(3)])
		}
		return text
	}
	for range 2000 {
		values := []string{word(2 + random.IntN(3)), word(2 + random.IntN(5))}
		writes := []string{word(random.IntN(6)), word(random.IntN(3)), word(1), word(random.IntN(9))}
		whole, split := masked(values, false, strings.Join(writes, "")), masked(values, false, writes...)
		if whole != split || strings.Contains(split, values[0]) || strings.Contains(split, values[1]) {
			t.Fatalf("%q in %q: %q whole, %q split", values, writes, whole, split)
		}
	}
}
