package themes

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestWithoutColorNoStyleChangesText(t *testing.T) {
	const text = "a\tb\nc"
	for name, style := range Default(Options{}).styles() {
		if got := style.Render(text); got != text {
			t.Errorf("%s gave %q", name, got)
		}
	}
}

func TestEveryStyleAvoidsWhatSomeBackgroundHides(t *testing.T) {
	// Bold, faint, and red, green, magenta and cyan.
	allowed := regexp.MustCompile(`^\x1b\[((1|2|3[1256]);?)+m$`)
	for name, style := range Default(Options{Color: true}).styles() {
		if !allowed.MatchString(style.sequence) {
			t.Errorf("%s is %q", name, style.sequence)
		}
	}
}

func TestRender(t *testing.T) {
	theme := Default(Options{Color: true})
	for _, test := range []struct{ name, got, want string }{
		{"empty", theme.Bad.Render(""), ""},
		{"tabs and spaces", theme.Bad.Render("a\tb "), "\x1b[31ma\tb \x1b[m"},
		{"lines", theme.Bad.Render("a\nbc"), "\x1b[31ma\x1b[m\n\x1b[31mbc\x1b[m"},
		{"nested", theme.Selected.Render(theme.Bad.Render("a") + "b"), "\x1b[1m\x1b[31ma\x1b[m\x1b[1mb\x1b[m"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, test.got, test.want)
		}
	}
}

func TestGlyphsAreOneCellWide(t *testing.T) {
	for _, ascii := range []bool{false, true} {
		for field, value := range reflect.ValueOf(Default(Options{ASCII: ascii}).Glyphs).Fields() {
			if value.Kind() != reflect.String {
				continue
			}
			if glyph := value.String(); ansi.StringWidth(glyph) != 1 || (ascii && len(glyph) != 1) {
				t.Errorf("ASCII %v: %s is %q", ascii, field.Name, glyph)
			}
		}
	}
}

func TestStatusesDifferWithoutColor(t *testing.T) {
	alike := []string{
		"ok done approved", "failed invalid rejected", "continued expired", "running", "waiting",
		"pending unheard-of", "skipped", "cancelled withdrawn", "interrupted", "resumed",
	}
	for _, ascii := range []bool{false, true} {
		theme := Default(Options{ASCII: ascii})
		owners := map[string]string{}
		for _, group := range alike {
			for status := range strings.FieldsSeq(group) {
				glyph, _ := theme.Status(status)
				if owner, taken := owners[glyph]; taken && owner != group {
					t.Errorf("%s shares %q with %s", status, glyph, owner)
				}
				owners[glyph] = group
			}
		}
		if len(owners) != len(alike) {
			t.Errorf("want one glyph a group, got %v", owners)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	style := Default(Options{Color: true}).Good
	for b.Loop() {
		style.Render("release.jos")
	}
}
