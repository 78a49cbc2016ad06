package onboard

import (
	_ "embed"
	"errors"
	"strings"
)

//go:embed skill.md
var skillText string

// skill tells an agent when and how to use jos. The whole file is jos's.
type skill struct{}

// skillFile is in the same place in every runner's folder.
func skillFile() file { return file{name: "skills/jos/SKILL.md", parts: parts{skill{}}} }

func (skill) summary() string { return "a skill" }

func isSkill(text string) bool { return strings.Contains(text, "<!-- Written by `jos onboard`") }

func (skill) add(text string, _ command) (string, error) {
	if strings.Trim(text, blanks) != "" && !isSkill(text) {
		return "", errors.New("it is a skill that jos did not write")
	}
	return skillText, nil
}

func (skill) remove(text, _ string, _ command) (string, error) {
	if isSkill(text) {
		return "", nil
	}
	return text, nil
}

func (skill) read(text string, _ command) (installed, error) {
	return installed{skill: isSkill(text)}, nil
}
