package cli

import (
	"strings"

	"github.com/jos-workstation/jos/cmd/internal/report"
	"github.com/jos-workstation/jos/themes"
)

type themesCommand struct{}

type listedTheme struct {
	Name    string `json:"name"`
	Current bool   `json:"current"`
	Error   string `json:"error,omitempty"`
	theme   *themes.Theme
}

func (*themesCommand) run(in *invocation) error {
	appearance, err := in.seat.Appearance()
	if err != nil {
		in.Warn(err)
	}
	options := themes.Detect(in.Env.Getenv, in.Theme().Color)
	current, err := themes.Load(appearance.Theme, appearance.ThemesDir, options)
	if err != nil {
		current = themes.Default(options)
		if !options.Color || in.WantsJSON { // or else the console has said so
			in.Warn(err)
		}
	}
	var listed []listedTheme
	for _, name := range themes.Names(appearance.ThemesDir) {
		entry := listedTheme{Name: name, Current: name == current.Name}
		if entry.theme, err = themes.Load(name, appearance.ThemesDir, options); err != nil {
			entry.Error = err.Error()
		}
		listed = append(listed, entry)
	}
	if in.WantsJSON {
		return in.JSON(listed)
	}
	var rows [][]string
	for _, entry := range listed {
		rows = append(rows, entry.row(in.Console))
	}
	in.Table(rows)
	in.Note("to choose one, set JOS_THEME, or theme = \"NAME\" in %s", in.Path(appearance.ConfigPath))
	return nil
}

func (l listedTheme) row(console *report.Console) []string {
	mark := " "
	if l.Current {
		mark = console.Theme().Glyphs.Cursor
	}
	name := mark + " " + report.Text(l.Name)
	if l.theme == nil {
		return []string{name, console.Status("invalid") + "  " + report.Text(l.Error)}
	}
	var sample []string
	for _, status := range []string{"ok", "failed", "running", "waiting", "expired", "pending"} {
		glyph, style := l.theme.Status(status)
		sample = append(sample, style.Render(glyph+" "+status))
	}
	return []string{name, strings.Join(sample, "  ")}
}
