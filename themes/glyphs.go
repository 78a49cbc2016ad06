package themes

import "charm.land/lipgloss/v2"

// Glyphs are the marks that a theme draws. Each is one cell wide.
type Glyphs struct {
	OK, Failed, Running, Waiting, Pending    string
	Skipped, Cancelled, Interrupted, Warning string
	Cursor, Bullet, Ellipsis                 string
	// Path stands between the names of a flow and of a step in it.
	Path              string
	Folded, Unfolded  string
	BarFull, BarEmpty string
	// Thumb takes the place of a box's side, to show how far a list has scrolled.
	Thumb string
	Box   lipgloss.Border
}

// None of these has an emoji form, which terminals would draw two cells wide.
func unicodeGlyphs() Glyphs {
	return Glyphs{
		OK: "✓", Failed: "✗", Running: "●", Waiting: "◆", Pending: "○",
		Skipped: "»", Cancelled: "⊘", Interrupted: "↯", Warning: "▲",
		Cursor: "▸", Bullet: "•", Ellipsis: "…", Path: "›",
		Folded: "▹", Unfolded: "▿", BarFull: "█", BarEmpty: "░", Thumb: "┃",
		Box: lipgloss.RoundedBorder(),
	}
}

// States avoid + - and |, which are the lines of the flow graph around them.
func asciiGlyphs() Glyphs {
	return Glyphs{
		OK: "v", Failed: "x", Running: "*", Waiting: "?", Pending: "o",
		Skipped: "=", Cancelled: "/", Interrupted: "%", Warning: "!",
		Cursor: ">", Bullet: "*", Ellipsis: "~", Path: ">",
		Folded: "+", Unfolded: "-", BarFull: "#", BarEmpty: ".", Thumb: "#",
		Box: lipgloss.ASCIIBorder(),
	}
}
