package main

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"slices"
	"unicode/utf8"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/jos-workstation/jos/themes"
)

// Sizes in pixels.
const (
	fontSize, baseline    = 15, 14
	cellWidth, cellHeight = 9, 19
	margin                = 12
)

// shades is how many steps lead from paper to ink: few, so that a GIF's 256 colours suffice.
const shades = 7

// painter turns frames into pictures.
type painter struct {
	theme *themes.Theme
	// faces is by whether they are bold.
	faces   map[bool]font.Face
	masks   map[letter]*image.Alpha
	missing map[rune]bool
}

type letter struct {
	r    rune
	bold bool
}

func newPainter(theme *themes.Theme) (*painter, error) {
	p := &painter{theme, map[bool]font.Face{}, map[letter]*image.Alpha{}, map[rune]bool{}}
	for bold, file := range map[bool][]byte{false: gomono.TTF, true: gomonobold.TTF} {
		parsed, err := opentype.Parse(file)
		if err != nil {
			return nil, err
		}
		if p.faces[bold], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// lacking names the characters that were left blank.
func (p *painter) lacking() error {
	if len(p.missing) == 0 {
		return nil
	}
	return fmt.Errorf("the font lacks %q: draw them in shapes.go", string(slices.Sorted(maps.Keys(p.missing))))
}

func (p *painter) paint(seen frame) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, len(seen.rows[0])*cellWidth+2*margin, len(seen.rows)*cellHeight+2*margin))
	draw.Draw(picture, picture.Rect, image.NewUniform(p.theme.Background), image.Point{}, draw.Src)
	for y, row := range seen.rows {
		for x, c := range row {
			p.paintCell(picture, c, margin+x*cellWidth, margin+y*cellHeight)
		}
	}
	return picture
}

func (p *painter) paintCell(picture *image.RGBA, c cell, left, top int) {
	ink, paper := cmp.Or(c.ink, p.theme.Foreground), cmp.Or(c.paper, p.theme.Background)
	if c.reverse {
		ink, paper = paper, ink
	}
	if c.faint {
		ink = blend(paper, ink, shades*2/3)
	}
	r, _ := utf8.DecodeRuneInString(cmp.Or(c.text, " "))
	mask := p.mask(letter{r, c.bold})
	for y := range cellHeight {
		for x := range cellWidth {
			shade := (uint32(mask.AlphaAt(x, y).A)*shades + 0x7f) / 0xff
			if c.underline && y == baseline+2 {
				shade = shades
			}
			picture.SetRGBA(left+x, top+y, blend(paper, ink, shade))
		}
	}
}

func blend(paper, ink color.Color, shade uint32) color.RGBA {
	mix := func(from, to uint32) uint8 { return uint8((from*(shades-shade) + to*shade) / shades >> 8) }
	pr, pg, pb, _ := paper.RGBA()
	r, g, b, _ := ink.RGBA()
	return color.RGBA{mix(pr, r), mix(pg, g), mix(pb, b), 0xff}
}

func (p *painter) mask(l letter) *image.Alpha {
	if mask := p.masks[l]; mask != nil {
		return mask
	}
	mask := image.NewAlpha(image.Rect(0, 0, cellWidth, cellHeight))
	if drawn := shapeOf(l.r); drawn != nil {
		drawn.fill(mask)
	} else if _, has := p.faces[l.bold].GlyphAdvance(l.r); has {
		(&font.Drawer{Dst: mask, Src: image.Opaque, Face: p.faces[l.bold], Dot: fixed.P(0, baseline)}).DrawString(string(l.r))
	} else {
		p.missing[l.r] = true
	}
	p.masks[l] = mask
	return mask
}
