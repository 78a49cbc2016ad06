package themes

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is a colour and attributes. The zero Style leaves text unchanged.
type Style struct {
	sequence string
}

// Render returns text in the style, without touching its tabs or width. Styles
// nest: this one resumes where an inner one ends. Each line is styled by
// itself, so the result can be split at newlines.
func (s Style) Render(text string) string {
	if s.sequence == "" || text == "" {
		return text
	}
	if strings.Contains(text, ansi.ResetStyle) {
		text = strings.ReplaceAll(text, ansi.ResetStyle, ansi.ResetStyle+s.sequence)
	}
	if strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\n", ansi.ResetStyle+"\n"+s.sequence)
	}
	return s.sequence + text + ansi.ResetStyle
}
