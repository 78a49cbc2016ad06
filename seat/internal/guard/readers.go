package guard

import (
	"cmp"
	"slices"
	"strings"
)

// reader is the programs that print what is in files.
func (s *shell) reader(c call) (printed string, handled bool) {
	switch {
	case among(c.name, "cat tac less more bat batcat head tail sort uniq nl view"):
		return s.showAll(readOptions(c.args, map[string]string{"head": "-n -c", "tail": "-n -c", "sort": "-k -t -o"}[c.name]).operands, c.stdin), true
	case among(c.name, "grep egrep fgrep rg ag ack zgrep"):
		return s.grep(c), true
	case among(c.name, "sed awk gawk mawk jq yq gojq sd"):
		return s.filter(c), true
	case among(c.name, "base64 base32 basenc xxd openssl uudecode gpg rev"):
		return s.coder(c), true
	case among(c.name, "od hexdump hd strings cut paste fold column diff cmp comm pr iconv zcat gzip gunzip xz bzip2 zstd pbcopy xclip envsubst"):
		return derived(s.showAll(readOptions(c.args, map[string]string{"cut": "-d -f -c"}[c.name]).operands, c.stdin)), true
	}
	return "", false
}

func (s *shell) showAll(names []string, stdin string) string {
	if len(names) == 0 {
		return stdin
	}
	var printed strings.Builder
	for _, name := range names {
		content := stdin
		if name != "-" {
			content = s.show(name)
		}
		if s.spend(len(content)) {
			printed.WriteString(content)
		}
	}
	return printed.String()
}

func (s *shell) grep(c call) string {
	o := readOptions(c.args, "-e -f -m -A -B -C -g -t -T --regexp --file --glob --type --include --exclude --exclude-dir --max-count")
	names := o.operands
	if !o.has("-e -f --regexp --file --files") {
		names = after(names, 1)
	}
	switch {
	case o.has("-l -L --files --files-with-matches"):
		return cmp.Or(first(names), ".") + "/" + someName + "/" + someName + "\n"
	case o.has("-q -c --quiet --count"):
		return someName
	}
	// What passes is some of the input, and so no longer all that a * stood for.
	return strings.ReplaceAll(s.showAll(names, c.stdin), "*", someName)
}

// filter is those whose first operand is a program, and which may change files in place.
func (s *shell) filter(c call) string {
	o := readOptions(withoutJqVariables(c.args), map[string]string{"sed": "-e -f -i? --expression --file", "jq": "-f --indent", "yq": "-o -p"}[c.name]+" -F -v -f")
	names, program := o.operands, ""
	if c.name == "yq" && among(first(names), "e eval") || c.name == "sd" {
		names = after(names, 1)
	}
	if c.name == "sed" && len(names) > 0 && names[0] == "" { // the suffix of -i on a Mac
		names = names[1:]
	}
	if !o.has("-f --file") && (c.name != "sed" || !o.has("-e --expression")) {
		names, program = after(names, 1), first(names)
	}
	if strings.HasSuffix(c.name, "awk") {
		s.inline("awk", program)
	}
	if o.has("-i --in-place --inplace") || c.name == "sd" {
		forEach(names, s.write)
		return ""
	}
	return derived(s.showAll(names, c.stdin))
}

func withoutJqVariables(args []string) (rest []string) {
	for ; len(args) > 0; args = args[1:] {
		if among(args[0], "--arg --argjson") && len(args) > 2 {
			args = args[2:]
		} else {
			rest = append(rest, args[0])
		}
	}
	return rest
}

// coder is those that can turn text that nobody can read into a script.
func (s *shell) coder(c call) string {
	o := readOptions(c.args, "-w -o -in -out -l")
	names := slices.Concat(o.operands, o.values("-in"))
	switch c.name {
	case "openssl":
		if !among(first(c.args), "base64 enc") {
			return anything
		}
		names = o.values("-in")
	case "gpg":
		names = nil
	}
	content := s.showAll(names, c.stdin)
	if o.has("-d -D -r --decode --decrypt") || among(c.name, "uudecode rev") {
		return fetched
	}
	return derived(content)
}
