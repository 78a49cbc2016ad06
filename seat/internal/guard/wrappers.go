package guard

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// wrapping says how a program is given another to run.
type wrapping struct {
	// programs may each be followed by one of verbs, which it then must be.
	programs, verbs string
	valued          string
	// skipped is how many operands come before the command.
	skipped int
}

func wrappings() []wrapping {
	const uv = "--with -w --python -p --project --directory --package --extra --group --env-file --from --index"
	return []wrapping{
		{programs: "builtin nohup setsid busybox unbuffer chronic caffeinate noglob nocorrect fakeroot eatmydata torsocks xvfb-run cross-env unshare"},
		{programs: "exec", valued: "-a"},
		{programs: "time", valued: "-f -o --format --output"},
		{programs: "timeout", valued: "-s -k --signal --kill-after", skipped: 1},
		{programs: "nice ionice", valued: "-n -c --adjustment --class --classdata"},
		{programs: "stdbuf", valued: "-i -o -e"},
		{programs: "chrt taskset chroot faketime", skipped: 1},
		{programs: "strace ltrace valgrind", valued: "-e -o -p -s"},
		{programs: "proxychains proxychains4 dotenv env-cmd", valued: "-f -e"},
		{programs: "systemd-run", valued: "-u -p --unit --property"},
		{programs: "sshpass", valued: "-p -f"},
		{programs: "rtk", verbs: "proxy"},
		{programs: "rtk"},
		{programs: "uv poetry pipenv pdm hatch pipx rye pixi conda mamba micromamba", verbs: "run", valued: uv + " -n --name"},
		{programs: "uvx", valued: uv},
		{programs: "npx bunx pnpx", valued: "-p --package"},
		{programs: "npm pnpm yarn bun", verbs: "exec dlx x", valued: "-p --package --filter -F -w --workspace -C"},
		{programs: "bundle asdf rbenv pyenv", verbs: "exec"},
		{programs: "direnv", verbs: "exec", skipped: 1},
	}
}

// wrapper is the programs that run another.
func (s *shell) wrapper(c call) (printed string, handled bool) {
	switch c.name {
	case "command":
		if o := leadingOptions(c.args, ""); !o.has("-v -V") {
			return s.runInner(o.operands, c.stdin), true
		}
		return last(c.args), true
	case "env":
		return s.env(c), true
	case "sudo", "doas", "pkexec", "run0", "su", "runuser":
		return s.elevated(c), true
	case "xargs", "parallel":
		return s.xargs(c), true
	case "watch":
		return s.subshell().script(strings.Join(leadingOptions(c.args, "-n --interval").operands, " "), ""), true
	case "flock":
		inner := after(leadingOptions(c.args, "-w -E --timeout").operands, 1)
		if among(first(inner), "-c --command") {
			return s.subshell().script(last(inner), c.stdin), true
		}
		return s.runInner(inner, c.stdin), true
	case "script", "nix-shell":
		return s.subshell().script(readOptions(c.args, "-c --command --run").value("-c --command --run"), c.stdin), true
	case "at", "batch":
		return s.subshell().script(c.stdin, ""), true
	case "tmux":
		return s.tmux(c), true
	}
	for _, w := range wrappings() {
		if !among(c.name, w.programs) {
			continue
		}
		inner := leadingOptions(c.args, w.valued).operands
		if w.verbs == "" {
			return s.withAssignments(after(inner, w.skipped), c.stdin), true
		}
		if among(first(inner), w.verbs) {
			return s.withAssignments(after(leadingOptions(inner[1:], w.valued).operands, w.skipped), c.stdin), true
		}
	}
	return s.elsewhere(c)
}

// withAssignments runs a command that may have NAME=value in front.
func (s *shell) withAssignments(argv []string, stdin string) string {
	inner := *s
	for ; len(argv) > 0 && (strings.Contains(argv[0], "=") || among(argv[0], "- --")); argv = argv[1:] {
		inner.environ = append(slices.Clip(inner.environ), argv[0])
		s.spend(len(inner.environ))
	}
	return inner.runInner(argv, stdin)
}

func (s *shell) env(c call) string {
	o, inner := leadingOptions(c.args, "-u -C -S --unset --chdir --split-string"), s.subshell()
	if o.has("-i --ignore-environment") || o.operand(0) == "-" || slices.ContainsFunc(o.values("-u --unset"), func(name string) bool { return among(name, agentMarks) }) {
		inner.environ = append(slices.Clip(inner.environ), seatVariable+"=")
	}
	if o.has("-C --chdir") {
		inner.changeFolder(o.value("-C --chdir"))
	}
	return inner.withAssignments(append(strings.Fields(o.value("-S --split-string")), o.operands...), c.stdin)
}

func (s *shell) elevated(c call) (printed string) {
	if among(c.name, "su runuser") {
		o := readOptions(c.args, "-c --command -s -u")
		printed = s.subshell().script(cmp.Or(o.value("-c --command"), c.stdin), "")
	} else if o := leadingOptions(c.args, "-u -g -h -p -C -D -R -T -U --user --group"); len(o.operands) == 0 {
		printed = s.subshell().script(c.stdin, "")
	} else {
		printed = s.withAssignments(o.operands, c.stdin)
	}
	s.flag(ruleSudo, "") // last, so that a rule about the inner command is the one named
	return printed
}

func (s *shell) xargs(c call) string {
	o := leadingOptions(c.args, "-a -d -E -I -J -L -n -P -s -j -i? -e? -l? --arg-file --delimiter --max-args --max-procs --max-lines --jobs")
	argv, input, placeholder := o.operands, c.stdin, o.value("-I -J -i --replace")
	if o.has("-a --arg-file") {
		input = s.show(o.value("-a --arg-file"))
	}
	if at := slices.Index(argv, ":::"); at >= 0 {
		argv, input = argv[:at], strings.Join(argv[at+1:], "\n")
	}
	if c.name == "parallel" && len(argv) == 1 {
		argv = strings.Fields(argv[0])
	}
	if placeholder == "" && (o.has("-i --replace") || c.name == "parallel" && containsAny(strings.Join(argv, " "), "{}")) {
		placeholder = "{}"
	}
	switch {
	case len(argv) == 0:
		return input
	case placeholder == "":
		return s.runInner(slices.Concat(argv, items(input, func(r rune) bool { return unicode.IsSpace(r) || r == 0 })), "")
	}
	var printed strings.Builder
	for _, item := range items(input, isNewline) {
		printed.WriteString(s.runFor(argv, placeholder, item))
	}
	return printed.String()
}

// runFor runs a command with item in the place of each placeholder.
func (s *shell) runFor(argv []string, placeholder, item string) string {
	filled := make([]string, len(argv))
	for i, word := range argv {
		if !s.spend(len(word) + strings.Count(word, placeholder)*len(item)) {
			return ""
		}
		filled[i] = strings.ReplaceAll(word, placeholder, item)
	}
	return s.subshell().runInner(filled, "")
}

func (s *shell) tmux(c call) string {
	outer := leadingOptions(c.args, "-L -S -f")
	o := leadingOptions(after(outer.operands, 1), "-t -s -n -c -x -y -e -l")
	switch verb := outer.operand(0); {
	case among(verb, "new-session new new-window neww split-window splitw run-shell"):
		s.subshell().script(strings.Join(o.operands, " "), "")
	case among(verb, "send-keys send") && among(last(o.operands), "Enter C-m"):
		// Keys may as well go to a program that is no shell, so what does not parse is no fault.
		if typed := strings.Join(o.operands[:len(o.operands)-1], " "); parses(typed) {
			s.subshell().script(typed, "")
		}
	}
	return anything
}

func parses(script string) bool {
	_, err := parse(script)
	return err == nil
}
