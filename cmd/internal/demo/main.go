// Command demo takes pictures of the real jos in a terminal emulator: the
// README's animation, or a still of each pane. Run it in the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image/color"
	"os"
	"os/signal"
	"syscall"

	"github.com/jos-workstation/jos/themes"
)

func main() {
	out := flag.String("out", "docs/demo.gif", "write the animation to this `file`")
	stills := flag.String("stills", "", "write a PNG of each pane into this `folder` instead")
	theme := flag.String("theme", "dark", "a built-in `theme`")
	size := flag.String("size", "104x32", "the terminal's `size`, in columns and rows")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *out, *stills, *theme, *size)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out, stills, themeName, size string) (err error) {
	var columns, rows uint16
	if _, err := fmt.Sscanf(size, "%dx%d", &columns, &rows); err != nil || columns < 80 || rows < 24 {
		return fmt.Errorf("the size %q is not 80x24 or more", size)
	}
	theme, err := themes.Load(themeName, "", themes.Options{Color: true})
	if err != nil {
		return err
	}
	if theme.Background == nil {
		theme.Background, theme.Foreground = color.Black, color.White
	}
	painter, err := newPainter(theme)
	if err != nil {
		return err
	}
	stage, err := newStage(ctx, theme.Name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.close()) }()
	if err := stage.furnish(); err != nil {
		return err
	}
	term, err := stage.open(columns, rows)
	if err != nil {
		return err
	}
	defer term.close()
	if stills != "" {
		err = photographPanes(stage, term, painter, stills, theme.Name+"-"+size)
	} else {
		err = filmRelease(term, painter, out)
	}
	return errors.Join(err, painter.lacking())
}
