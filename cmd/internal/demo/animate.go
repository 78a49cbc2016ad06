package main

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"slices"
	"time"
)

// animate makes a GIF in which each frame holds only the pixels that changed.
func animate(film []frame, painter *painter) ([]byte, error) {
	var movie gif.GIF
	var before *image.RGBA
	inks := inks{color.Palette{color.Transparent}, map[color.RGBA]uint8{}}
	for i, seen := range film {
		if i == 0 || !slices.EqualFunc(seen.rows, film[i-1].rows, slices.Equal) {
			now := painter.paint(seen)
			if changed := inks.changes(before, now); !changed.Rect.Empty() {
				movie.Image, movie.Delay = append(movie.Image, changed), append(movie.Delay, 0)
				movie.Disposal = append(movie.Disposal, gif.DisposalNone)
			}
			before = now
		}
		if i+1 < len(film) {
			movie.Delay[len(movie.Delay)-1] += int(film[i+1].at.Sub(seen.at) / (10 * time.Millisecond))
		}
	}
	for _, changed := range movie.Image {
		changed.Palette = inks.palette
	}
	movie.Config = image.Config{ColorModel: inks.palette, Width: before.Rect.Dx(), Height: before.Rect.Dy()}
	var file bytes.Buffer
	err := gif.EncodeAll(&file, &movie)
	return file.Bytes(), err
}

// inks is a palette that grows as colours appear. Its first is transparent.
type inks struct {
	palette color.Palette
	indexes map[color.RGBA]uint8
}

func (k *inks) index(c color.RGBA) uint8 {
	index, known := k.indexes[c]
	if !known {
		if len(k.palette) < 256 {
			k.palette = append(k.palette, c)
		}
		index = uint8(1 + k.palette[1:].Index(c))
		k.indexes[c] = index
	}
	return index
}

func (k *inks) changes(before, now *image.RGBA) *image.Paletted {
	changed := image.NewPaletted(now.Rect, nil)
	var box image.Rectangle
	for y := range now.Rect.Dy() {
		for x := range now.Rect.Dx() {
			if c := now.RGBAAt(x, y); before == nil || c != before.RGBAAt(x, y) {
				changed.SetColorIndex(x, y, k.index(c))
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return changed.SubImage(box).(*image.Paletted)
}
