package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestEveryCommandOfTheTourEndsAsItsCommentSays(t *testing.T) {
	d := newDesk(t)
	d.jos(0, "start")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(d.read("jos-start/README.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the tour has no commands")
	}
	stated := regexp.MustCompile(`# (\d+):`)
	for _, block := range blocks {
		for line := range strings.Lines(block[1]) {
			code := 0
			if comment := stated.FindStringSubmatch(line); comment != nil {
				code, _ = strconv.Atoi(comment[1]) // only digits match
			}
			typed := d.command("sh", "-c", line)
			typed.cmd.Dir = d.path("jos-start")
			typed.start().exits(code)
		}
	}
}
