package themes

import (
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/pelletier/go-toml/v2/unstable"
)

// palette is a theme as its files write it, before it is fitted to a terminal.
// A nil colour is the terminal's own.
type palette struct {
	background, foreground, selection color.Color
	entries                           map[string]entry
}

// entry is one style of a palette.
type entry struct {
	color                          color.Color
	bold, faint, italic, underline bool
}

// styles lists the theme's styles under their names in a file.
func (t *Theme) styles() map[string]*Style {
	return map[string]*Style{
		"title": &t.Title, "muted": &t.Muted, "accent": &t.Accent,
		"good": &t.Good, "bad": &t.Bad, "warn": &t.Warn,
		"running": &t.Running, "waiting": &t.Waiting,
		"selected": &t.Selected, "key": &t.Key,
		"border": &t.Border, "focused_border": &t.FocusedBorder,
	}
}

func (p *palette) apply(s setting) (err error) {
	name, field, _ := strings.Cut(s.key, ".")
	styles := new(Theme).styles()
	switch {
	case s.key == "extends":
	case s.key == "background":
		p.background, err = s.color()
	case s.key == "foreground":
		p.foreground, err = s.color()
	case s.key == "selection":
		p.selection, err = s.color()
	case styles[name] != nil:
		changed := p.entries[name]
		err = changed.apply(field, s)
		p.entries[name] = changed
	default:
		keys := []string{"extends", "background", "foreground", "selection"}
		if slices.Contains(keys, name) {
			return s.fault(name+" takes one value, not a table", "write "+name+` = "..."`)
		}
		s.key = name
		return s.fault("unknown key", suggest(name, append(keys, slices.Sorted(maps.Keys(styles))...)))
	}
	return err
}

func (e *entry) apply(field string, s setting) (err error) {
	attribute := map[string]*bool{"bold": &e.bold, "faint": &e.faint, "italic": &e.italic, "underline": &e.underline}[field]
	switch {
	case field == "" || field == "color" || field == "colour":
		e.color, err = s.color()
	case attribute == nil:
		return s.fault("unknown key", suggest(field, []string{"color", "bold", "faint", "italic", "underline"}))
	case s.kind != unstable.Bool:
		return s.fault("neither true nor false", "write "+field+" = true, without quotes")
	default:
		*attribute = s.value == "true"
	}
	return err
}

func (p palette) theme(name string, options Options) *Theme {
	theme := &Theme{Name: name, Color: options.Color, Glyphs: unicodeGlyphs()}
	if options.ASCII {
		theme.Glyphs = asciiGlyphs()
	}
	if !options.Color {
		return theme
	}
	// With sixteen colours the text is in the terminal's, which suit only its own background.
	if options.Depth == Colors16 {
		p.background, p.foreground, p.selection = nil, nil, nil
	}
	theme.Background, theme.Foreground = p.background, p.foreground
	for name, style := range theme.styles() {
		sgr := p.entries[name].sequence(options.Depth)
		if name == "selected" && p.selection != nil {
			sgr = sgr.BackgroundColor(options.Depth.fit(p.selection))
		}
		if len(sgr) > 0 {
			style.sequence = sgr.String()
		}
	}
	return theme
}

func (e entry) sequence(depth Depth) (sgr ansi.Style) {
	shown := depth.fit(e.color)
	greyLost := e.color != nil && shown == nil
	if e.bold {
		sgr = sgr.Bold()
	}
	if e.faint || greyLost && !e.bold {
		sgr = sgr.Faint()
	}
	if e.italic {
		sgr = sgr.Italic(true)
	}
	if e.underline {
		sgr = sgr.Underline(true)
	}
	if shown != nil {
		sgr = sgr.ForegroundColor(shown)
	}
	return sgr
}
