package onboard

import (
	"cmp"
	"slices"
	"strings"
)

// parts is all that jos puts in one file, such as hooks and the server.
type parts []format

func (p parts) add(text string, c command) (_ string, err error) {
	for _, part := range p {
		if text, err = part.add(text, c); err != nil {
			break
		}
	}
	return text, err
}

func (p parts) remove(text, original string, c command) (_ string, err error) {
	for _, part := range slices.Backward(p) {
		if text, err = part.remove(text, original, c); err != nil {
			break
		}
	}
	return text, err
}

// read gives what the first part finds, and the server if a later one holds that.
func (p parts) read(text string, c command) (installed, error) {
	found, err := p[0].read(text, c)
	for _, part := range p[1:] {
		more, moreErr := part.read(text, c)
		found.server, err = cmp.Or(found.server, more.server), cmp.Or(err, moreErr)
	}
	return found, err
}

func (p parts) summary() string {
	var summaries []string
	for _, part := range p {
		summaries = append(summaries, part.summary())
	}
	return strings.Join(summaries, ", ")
}
