package main

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/jos-workstation/jos/themes"
)

func darkPainter(t *testing.T) *painter {
	theme, err := themes.Load("dark", "", themes.Options{Color: true})
	if err != nil {
		t.Fatal(err)
	}
	p, err := newPainter(theme)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryGlyphIsDrawnAndAMissingOneIsNamed(t *testing.T) {
	p := darkPainter(t)
	for _, glyphs := range []reflect.Value{reflect.ValueOf(p.theme.Glyphs), reflect.ValueOf(p.theme.Glyphs.Box)} {
		for field, value := range glyphs.Fields() {
			if value.Kind() == reflect.String && slices.Max(p.mask(letter{r: []rune(value.String())[0]}).Pix) == 0 {
				t.Errorf("%s is blank", field.Name)
			}
		}
	}
	if p.mask(letter{r: '語'}); p.lacking() == nil {
		t.Error("a character that the font lacks went unnoticed")
	}
}

func TestTheAnimationEndsOnTheLastFrame(t *testing.T) {
	p := darkPainter(t)
	var film []frame
	for i, mark := range []string{"●", "●", "✓", "✓"} {
		film = append(film, frame{rows: [][]cell{{{text: "a"}, {text: mark}}}, at: time.Unix(int64(i), 0)})
	}
	file, err := animate(film, p)
	if err != nil {
		t.Fatal(err)
	}
	movie, err := gif.DecodeAll(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	shown := image.NewRGBA(movie.Image[0].Rect)
	for _, changed := range movie.Image {
		draw.Draw(shown, changed.Rect, changed, changed.Rect.Min, draw.Over)
	}
	if !bytes.Equal(shown.Pix, p.paint(film[3]).Pix) || !slices.Equal(movie.Delay, []int{200, 100}) {
		t.Errorf("the pixels differ, or the delays %v are wrong", movie.Delay)
	}
}
