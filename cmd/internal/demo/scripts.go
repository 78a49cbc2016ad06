package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"time"
)

// selectRelease waits for the first full screen, and leaves release.jos selected.
func selectRelease(term *terminal) error {
	return term.play(
		beat{until: []string{"hello.jos", "release.jos", "Fix the cart"}},
		beat{keys: "1j", until: []string{"publish"}, hold: 3 * frameTime},
	)
}

func filmRelease(term *terminal, painter *painter, path string) error {
	const largest = 1_000_000
	if err := selectRelease(term); err != nil {
		return err
	}
	term.film = nil
	err := term.play(
		beat{hold: 2 * time.Second},
		beat{keys: "r", until: []string{"a approve", "Will publish"}, hold: 3 * time.Second},
		beat{keys: "a", until: []string{"y approve"}, hold: 3 * time.Second},
		beat{keys: "y", until: []string{"✓ done ─"}, hold: 2 * time.Second},
		beat{keys: "v", until: []string{"Ledger verified"}, hold: 3 * time.Second},
	)
	if err := errors.Join(err, term.discreet()); err != nil {
		return err
	}
	picture, err := animate(term.film, painter)
	if err != nil {
		return err
	}
	if len(picture) >= largest {
		return fmt.Errorf("the animation takes %d bytes, and must stay under %d", len(picture), largest)
	}
	fmt.Printf("%s: %d kB\n", path, len(picture)/1000)
	return os.WriteFile(path, picture, 0o644)
}

func photographPanes(stage *stage, term *terminal, painter *painter, dir, prefix string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o755), selectRelease(term)); err != nil {
		return err
	}
	asking := stage.hook("git push --force origin main")
	if err := term.play(beat{keys: "r", until: []string{"a approve", "Will publish"}}); err != nil {
		return err
	}
	if err := asking.Start(); err != nil {
		return err
	}
	defer func() {
		_ = asking.Process.Kill() // nobody answers it
		_ = asking.Wait()
	}()
	for _, still := range []struct{ name, keys, shows string }{
		{"documents", "1", "2 waiting"},
		{"flow", "5", "publish"},
		{"detail", "6", "Detail"},
		{"gates", "2", "claude"},
		{"confirmation", "a", "y approve"},
		{"tickets", "n3", "Fix the cart"},
		{"policy", "4", "git-force-push"},
		{"help", "?", "Keys"},
	} {
		if err := term.play(beat{still.keys, []string{still.shows}, 3 * frameTime}); err != nil {
			return err
		}
		var picture bytes.Buffer
		path := filepath.Join(dir, prefix+"-"+still.name+".png")
		if err := errors.Join(png.Encode(&picture, painter.paint(term.look())), os.WriteFile(path, picture.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
