package scheduler

import (
	"maps"
	"slices"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/plan"
	"github.com/jos-workstation/jos/kernel/internal/progress"
)

// environment is the caller's variables.
type environment map[string]string

func readEnvironment(environ []string) environment {
	env := make(environment, len(environ))
	for _, pair := range environ {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

// declared lists the variables that any of the steps asks for.
func declared(p *plan.Plan, steps []*progress.Step) []string {
	names := map[string]bool{}
	for _, step := range steps {
		if step.Unit.Flow == nil {
			for _, name := range variables(p, step.Unit.Task) {
				names[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), p.HasSecret)
}

func variables(p *plan.Plan, task plan.Task) []string {
	names := task.Variables()
	for _, name := range p.Env {
		if !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	return names
}

// set keeps the names that have a value.
func (e environment) set(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, ok := e[name]
		return !ok
	})
}

// only is the environment of a step that declares these names.
func (e environment) only(names []string) []string {
	pairs := e.set(names)
	for i, name := range pairs {
		pairs[i] = name + "=" + e[name]
	}
	return pairs
}

func (e environment) searchPath() string {
	if path, ok := e["PATH"]; ok {
		return path
	}
	return "/usr/local/bin:/usr/bin:/bin"
}

// withheld returns a variable that the caller has, the step did not get, and
// its command or stderr speaks of. Programs that miss HOME seldom call it that.
func (e environment) withheld(passed []string, command, stderr string) string {
	words := strings.FieldsFunc(command+" "+stderr, func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') })
	for _, symptom := range []string{"home dir", "home folder", "~/", "who you are", "gitconfig", "cache"} {
		if strings.Contains(strings.ToLower(stderr), symptom) {
			words = append(words, "HOME")
		}
	}
	if slices.Contains(words, "HOME") {
		words = append([]string{"HOME"}, words...)
	}
	for _, word := range words {
		if _, ok := e[word]; ok && len(word) > 2 && word == strings.ToUpper(word) && !slices.Contains(passed, word) {
			return word
		}
	}
	return ""
}
