package themes

import (
	"cmp"
	"slices"
	"strings"
)

// Options says what the output can show.
type Options struct {
	// Color allows escape sequences, for attributes as well as colours.
	Color bool
	// ASCII restricts glyphs and borders to ASCII.
	ASCII bool
	// Depth is what a theme's colours are reduced to.
	Depth Depth
}

// Detect works out the options from the environment and from whether the
// output is a terminal. It reads NO_COLOR, TERM, COLORTERM, JOS_ASCII and the
// locale.
func Detect(getenv func(string) string, terminal bool) Options {
	term := getenv("TERM")
	asked := getenv("JOS_ASCII")
	locale := cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG"))
	lacksGlyphs := term == "dumb" || term == "linux" || term == "vt100"
	return Options{
		Color: terminal && getenv("NO_COLOR") == "" && term != "dumb",
		ASCII: (asked != "" && asked != "0") || lacksGlyphs || namesOtherCharset(locale),
		Depth: depth(term, getenv("COLORTERM")),
	}
}

// depth knows some terminals by name, since ssh passes TERM on but not COLORTERM.
func depth(term, colorterm string) Depth {
	names := func(part string) bool { return strings.Contains(term, part) }
	switch {
	case term == "linux" || term == "vt100":
		return Colors16
	case colorterm == "truecolor" || colorterm == "24bit",
		slices.ContainsFunc([]string{"direct", "kitty", "ghostty", "alacritty", "wezterm", "foot"}, names):
		return TrueColor
	case names("256color"):
		return Colors256
	}
	return Colors16
}

// namesOtherCharset reads language_TERRITORY.charset@modifier. A locale without
// a charset counts as UTF-8, since containers seldom set one.
func namesOtherCharset(locale string) bool {
	locale, _, _ = strings.Cut(locale, "@")
	_, charset, _ := strings.Cut(locale, ".")
	return charset != "" && !strings.EqualFold(strings.ReplaceAll(charset, "-", ""), "utf8")
}
