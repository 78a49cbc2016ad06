package themes

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/pelletier/go-toml/v2"
)

//go:embed terminal.toml
var terminalPalette string

// paletteEntry is one style as a palette file writes it.
type paletteEntry struct {
	Color string `toml:"color"`
	Bold  bool   `toml:"bold"`
	Faint bool   `toml:"faint"`
}

func (e paletteEntry) style() (Style, error) {
	var sgr ansi.Style
	if e.Bold {
		sgr = sgr.Bold()
	}
	if e.Faint {
		sgr = sgr.Faint()
	}
	if e.Color != "" {
		names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
		index := slices.Index(names, e.Color)
		if index < 0 {
			return Style{}, fmt.Errorf("unknown color %q; use one of %s", e.Color, strings.Join(names, ", "))
		}
		sgr = sgr.ForegroundColor(ansi.BasicColor(index))
	}
	if len(sgr) == 0 {
		return Style{}, nil
	}
	return Style{sequence: sgr.String()}, nil
}

// styles lists the theme's styles under their names in a palette file.
func (t *Theme) styles() map[string]*Style {
	return map[string]*Style{
		"title": &t.Title, "muted": &t.Muted, "accent": &t.Accent,
		"good": &t.Good, "bad": &t.Bad, "warn": &t.Warn,
		"running": &t.Running, "waiting": &t.Waiting,
		"selected": &t.Selected, "key": &t.Key,
		"border": &t.Border, "focused_border": &t.FocusedBorder,
	}
}

func (t *Theme) applyPalette(palette string) error {
	var entries map[string]paletteEntry
	if err := toml.NewDecoder(strings.NewReader(palette)).DisallowUnknownFields().Decode(&entries); err != nil {
		return err
	}
	for name, style := range t.styles() {
		var err error
		if *style, err = entries[name].style(); err != nil {
			return fmt.Errorf("style %s: %w", name, err)
		}
	}
	return nil
}
