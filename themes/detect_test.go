package themes

import "testing"

func TestDetect(t *testing.T) {
	type env = map[string]string
	color, both := Options{Color: true, Depth: Colors16}, Options{Color: true, ASCII: true, Depth: Colors16}
	for _, test := range []struct {
		env  env
		want Options
	}{
		{env{}, color},
		{env{"NO_COLOR": ""}, color},
		{env{"NO_COLOR": "0"}, Options{Depth: Colors16}},
		{env{"TERM": "dumb"}, Options{ASCII: true, Depth: Colors16}},
		{env{"TERM": "tmux-256color"}, Options{Color: true, Depth: Colors256}},
		{env{"TERM": "xterm-256color", "COLORTERM": "truecolor"}, Options{Color: true}},
		{env{"TERM": "xterm-kitty"}, Options{Color: true}},
		{env{"TERM": "linux"}, both},
		{env{"TERM": "vt100"}, both},
		{env{"JOS_ASCII": "1"}, both},
		{env{"JOS_ASCII": "0"}, color},
		{env{"LANG": "C"}, color},
		{env{"LANG": "POSIX"}, color},
		{env{"LC_CTYPE": "UTF-8"}, color},
		{env{"LANG": "de_DE.utf8@euro"}, color},
		{env{"LANG": "de_DE.ISO-8859-1"}, both},
		{env{"LANG": "en_US.UTF-8", "LC_CTYPE": "ja_JP.eucJP"}, both},
		{env{"LC_CTYPE": "ja_JP.eucJP", "LC_ALL": "C.UTF-8"}, color},
	} {
		getenv := func(name string) string { return test.env[name] }
		if got := Detect(getenv, true); got != test.want {
			t.Errorf("%v on a terminal: got %+v, want %+v", test.env, got, test.want)
		}
		if got, want := Detect(getenv, false), (Options{ASCII: test.want.ASCII, Depth: test.want.Depth}); got != want {
			t.Errorf("%v in a pipe: got %+v, want %+v", test.env, got, want)
		}
	}
}
