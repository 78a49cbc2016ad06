package themes_test

import (
	"fmt"
	"time"

	"github.com/jos-workstation/jos/themes"
)

func Example() {
	environment := map[string]string{"TERM": "xterm-256color", "NO_COLOR": "1"}
	theme := themes.Default(themes.Detect(func(name string) string { return environment[name] }, true))

	glyph, style := theme.Status("ok")
	fmt.Println(style.Render(glyph+" ok"), "build", theme.Muted.Render(themes.Duration(4*time.Second)))
	// Output: ✓ ok build 4.0s
}
