package onboard

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// toggle is a setting that can turn a runner's hooks off.
type toggle struct {
	key string
	// off is the value that does so. Without one, the setting lists the commands that are off.
	off string
	// paths lists the files that can hold it. The first that does decides.
	paths []string
}

// offIn is the file that turns off the hook with a command line, or "".
func (t toggle) offIn(line string) string {
	for _, path := range t.paths {
		values := setting(path, strings.Split(t.key, "."))
		switch {
		case t.off == "" && slices.Contains(values, line), t.off != "" && slices.Equal(values, []string{t.off}):
			return path
		case t.off != "" && len(values) > 0:
			return ""
		}
	}
	return ""
}

// setting reads a value, or the values of a list. A file that cannot be read sets nothing.
func setting(path string, key []string) []string {
	file, err := load(path)
	if err != nil {
		return nil
	}
	if filepath.Ext(path) == ".toml" {
		table, _ := parseTOML[map[string]any](file.Text)
		for _, name := range key[:len(key)-1] {
			table, _ = table[name].(map[string]any)
		}
		if value, ok := table[key[len(key)-1]]; ok {
			return []string{fmt.Sprint(value)}
		}
		return nil
	}
	d, err := parseJSONC(file.Text)
	if err != nil {
		return nil
	}
	var values []string
	for _, value := range append(d.root.at(key...).children(), d.root.at(key...)) {
		if value.literal() != "" {
			values = append(values, value.literal())
		}
	}
	return values
}
