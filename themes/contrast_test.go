package themes

import (
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// light is red, green and blue from 0 to 1, without gamma.
type light [3]float64

func linear(c color.Color) (l light) {
	r, g, b, _ := c.RGBA()
	for i, channel := range []uint32{r, g, b} {
		if v := float64(channel) / 0xffff; v <= 0.04045 {
			l[i] = v / 12.92
		} else {
			l[i] = math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return l
}

func (l light) through(matrix [3]light) (out light) {
	for i, row := range matrix {
		out[i] = row[0]*l[0] + row[1]*l[1] + row[2]*l[2]
	}
	return out
}

// contrast is the ratio of WCAG 2.
func contrast(a, b color.Color) float64 {
	luminance := func(l light) float64 { return 0.2126*l[0] + 0.7152*l[1] + 0.0722*l[2] + 0.05 }
	x, y := luminance(linear(a)), luminance(linear(b))
	return max(x, y) / min(x, y)
}

// screen is a terminal's colours: hues are those from red to cyan.
type screen struct {
	background, foreground color.Color
	hues                   []color.Color
}

// shows follows the escapes of styled text as far as its first letter.
func (s screen) shows(styled string) (ink, paper color.Color) {
	escapes, _, _ := strings.Cut(styled, "x")
	var codes []uint8
	for _, field := range strings.FieldsFunc(escapes, func(r rune) bool { return r < '0' || r > '9' }) {
		code, _ := strconv.Atoi(field)
		codes = append(codes, uint8(code))
	}
	ink, paper = s.foreground, s.background
	faint := false
	for ; len(codes) > 0; codes = codes[1:] {
		target := map[uint8]*color.Color{38: &ink, 48: &paper}[codes[0]]
		switch {
		case target != nil && codes[1] == 5:
			*target, codes = ansi.IndexedColor(codes[2]), codes[2:]
		case target != nil:
			*target, codes = color.RGBA{codes[2], codes[3], codes[4], 0xff}, codes[4:]
		case codes[0] == 2:
			faint = true
		case codes[0] >= 30:
			ink = s.hues[codes[0]-31]
		}
	}
	if faint { // terminals differ; this takes it a third of the way to the background
		r, g, b, _ := ink.RGBA()
		pr, pg, pb, _ := paper.RGBA()
		ink = color.RGBA64{uint16((2*r + pr) / 3), uint16((2*g + pg) / 3), uint16((2*b + pb) / 3), 0xffff}
	}
	return ink, paper
}

// contrasts has the lower of each style's ratios, selected and not.
func (s screen) contrasts(theme *Theme) map[string]float64 {
	ratios := map[string]float64{}
	for name, style := range theme.styles() {
		text := style.Render("x")
		ratios[name] = min(contrast(s.shows(text)), contrast(s.shows(theme.Selected.Render(text))))
	}
	return ratios
}

func TestEveryStyleStandsOutFromItsThemesBackground(t *testing.T) {
	for _, name := range builtinNames()[1:] {
		want := 3.0
		if name == "high-contrast" {
			want = 7
		}
		for _, depth := range []Depth{TrueColor, Colors256} {
			theme := load(t, name, "", depth)
			ratios := screen{background: theme.Background, foreground: theme.Foreground}.contrasts(theme)
			t.Logf("%s at depth %d: at least %.1f", name, depth, slices.Min(slices.Collect(maps.Values(ratios))))
			for style, ratio := range ratios {
				if ratio < want {
					t.Errorf("%s at depth %d: %s is %.2f:1, want %v:1", name, depth, style, ratio, want)
				}
			}
		}
	}
}

// No hue reaches 3:1 on every palette, so those that fall short are written
// down, and a change of the theme that adds to them fails.
func TestTheTerminalThemeOnCommonPalettes(t *testing.T) {
	const greens, cyans, magentas = "good", "accent focused_border key running", "waiting warn"
	// Background, foreground, red, green, yellow, blue, magenta, cyan.
	for _, test := range []struct{ name, colors, short string }{
		{"VS Code light", "ffffff 333333 cd3131 107c10 949800 0451a5 bc05bc 0598bc", ""},
		{"VS Code dark", "1e1e1e cccccc cd3131 0dbc79 e5e510 2472c8 bc3fbc 11a8cd", ""},
		{"Tango on white", "ffffff 2e3436 cc0000 4e9a06 c4a000 3465a4 75507b 06989a", ""},
		{"Tango on black", "000000 d3d7cf cc0000 4e9a06 c4a000 3465a4 75507b 06989a", ""},
		{"GitHub light", "ffffff 1f2328 cf222e 116329 4d2d00 0969da 8250df 1b7c83", ""},
		{"Dracula", "282a36 f8f8f2 ff5555 50fa7b f1fa8c bd93f9 ff79c6 8be9fd", ""},
		{"xterm on black", "000000 e5e5e5 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd", ""},
		{"xterm on white", "ffffff 000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd", greens + " " + cyans},
		{"Campbell", "0c0c0c cccccc c50f1f 13a10e c19c00 0037da 881798 3a96dd", magentas},
		{"Solarized light", "fdf6e3 657b83 dc322f 859900 b58900 268bd2 d33682 2aa198", greens + " " + cyans + " muted border"},
	} {
		var colors []color.Color
		for hex := range strings.FieldsSeq(test.colors) {
			colors = append(colors, ansi.XParseColor("#"+hex))
		}
		for style, ratio := range (screen{colors[0], colors[1], colors[2:]}).contrasts(Default(Options{Color: true})) {
			if short := slices.Contains(strings.Fields(test.short), style); short != (ratio < 3) {
				t.Errorf("%s: %s is %.2f:1, and listed as short: %v", test.name, style, ratio, short)
			}
		}
	}
}

// oklab is Björn Ottosson's space, in which 0.02 is about the least difference that shows.
func (l light) oklab() light {
	cones := l.through([3]light{{0.4122215, 0.5363325, 0.0514460}, {0.2119035, 0.6806995, 0.1073970}, {0.0883025, 0.2817188, 0.6299787}})
	for i, cone := range cones {
		cones[i] = math.Cbrt(cone)
	}
	return cones.through([3]light{{0.2104543, 0.7936178, -0.0040720}, {1.9779985, -2.4285922, 0.4505937}, {0.0259040, 0.7827718, -0.8086758}})
}

func TestTheColourBlindThemeKeepsStatesApart(t *testing.T) {
	// Machado, Oliveira and Fernandes (2009), at full severity.
	visions := map[string][3]light{
		"full colour":  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
		"deuteranopia": {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
		"protanopia":   {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
	}
	closest := func(theme *Theme, vision [3]light) float64 {
		var seen []light
		least := math.Inf(1)
		for _, style := range []Style{theme.Good, theme.Bad, theme.Waiting} {
			ink, _ := screen{}.shows(style.Render("x"))
			a := linear(ink).through(vision).oklab()
			for _, b := range seen {
				least = min(least, math.Hypot(a[0]-b[0], math.Hypot(a[1]-b[1], a[2]-b[2])))
			}
			seen = append(seen, a)
		}
		return least
	}
	const apart = 0.2
	for name, vision := range visions {
		for _, depth := range []Depth{TrueColor, Colors256} {
			if got := closest(load(t, "colour-blind", "", depth), vision); got < apart {
				t.Errorf("%s at depth %d: two states are %.2f apart", name, depth, got)
			}
		}
	}
	if got := closest(load(t, "dark", "", TrueColor), visions["deuteranopia"]); got >= apart/2 {
		t.Errorf("the simulation keeps plain red and green %.2f apart", got)
	}
}

func TestSixteenColorsKeepStatesApart(t *testing.T) {
	for _, name := range builtinNames() {
		theme := load(t, name, "", Colors16)
		if distinct := (map[Style]bool{theme.Good: true, theme.Bad: true, theme.Waiting: true, theme.Running: true, theme.Muted: true}); len(distinct) != 5 {
			t.Errorf("%s has only %v", name, distinct)
		}
	}
}
