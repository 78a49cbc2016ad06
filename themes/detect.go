package themes

import (
	"cmp"
	"strings"
)

// Options says what the output can show.
type Options struct {
	// Color allows escape sequences, for attributes as well as colours.
	Color bool
	// ASCII restricts glyphs and borders to ASCII.
	ASCII bool
}

// Detect works out the options from the environment and from whether the
// output is a terminal. It reads NO_COLOR, TERM, JOS_ASCII and the locale.
func Detect(getenv func(string) string, terminal bool) Options {
	term := getenv("TERM")
	asked := getenv("JOS_ASCII")
	locale := cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG"))
	lacksGlyphs := term == "dumb" || term == "linux" || term == "vt100"
	return Options{
		Color: terminal && getenv("NO_COLOR") == "" && term != "dumb",
		ASCII: (asked != "" && asked != "0") || lacksGlyphs || namesOtherCharset(locale),
	}
}

// namesOtherCharset reads language_TERRITORY.charset@modifier. A locale without
// a charset counts as UTF-8, since containers seldom set one.
func namesOtherCharset(locale string) bool {
	locale, _, _ = strings.Cut(locale, "@")
	_, charset, _ := strings.Cut(locale, ".")
	return charset != "" && !strings.EqualFold(strings.ReplaceAll(charset, "-", ""), "utf8")
}
