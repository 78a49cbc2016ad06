package guard

import (
	"slices"
	"strings"
)

// program is code in another language, which is read for the calls that touch files or start commands.
type program struct {
	*shell
	language string
	tokens   []token
	// names is what the code has assigned, as far as that is a path or a list of words.
	names map[string][]string
	words map[string]bool
}

func (s *shell) inline(language, code string) {
	if !s.spend(16 * len(code)) {
		return
	}
	p := program{shell: s.subshell(), language: language, tokens: lex(language, code), names: map[string][]string{}, words: map[string]bool{}}
	for _, t := range p.tokens {
		p.words[t.text] = true
	}
	for i, t := range p.tokens {
		switch next := tokenAt(p.tokens, i+1); {
		case !s.spend(16):
			return
		case t.kind == backticks:
			p.subshell().script(p.fill(t.text), "")
		case t.kind != word:
		case strings.Contains(t.text, fetched):
			s.flag(ruleUnreadCode, "")
		case next.is("=") && !tokenAt(p.tokens, i+2).is("= > ~") && !tokenAt(p.tokens, i-1).is("( ,"), next.text == "in" || next.text == "of":
			p.names[t.text] = p.list(leading(p.split(i + 2)))
		case next.is("("):
			p.call(i, p.split(i+2))
		case among(language, "ruby perl") && (next.kind != punctuation || next.is(". ;")):
			p.call(i, p.split(i+1))
		}
	}
}

func leading(expressions [][]token) []token { return append(expressions, nil)[0] }

// split is the expressions from a token on, which commas separate, up to the end of their bracket or statement.
func (p program) split(from int) (expressions [][]token) {
	const longest = 200
	depth, start, end := 0, from, min(from+longest, len(p.tokens))
	p.spend(longest)
	for i := from; i < end; i++ {
		switch t := p.tokens[i]; {
		case t.is("( [ {"):
			depth++
		case t.is(") ] }") && depth > 0:
			depth--
		case depth > 0:
		case t.is(","):
			expressions, start = append(expressions, p.tokens[start:i]), i+1
		case t.is(") ] } ;"), t.is("\n :") && !tokenAt(p.tokens, from-1).is("(") && !tokenAt(p.tokens, i+1).is(":") && !tokenAt(p.tokens, i-1).is(":"):
			end = i
		}
	}
	if start < end {
		expressions = append(expressions, p.tokens[start:end])
	}
	return expressions
}

func (p program) mentions(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(w string) bool { return p.words[w] })
}

func (p program) call(at int, args [][]token) {
	name, receiver := p.tokens[at].text, ""
	if tokenAt(p.tokens, at-1).is(".") {
		receiver = tokenAt(p.tokens, at-2).text
	}
	each := func(i int, effect func(string)) {
		if i < len(args) {
			forEach(p.list(args[i]), effect)
		}
	}
	self := func(effect func(string)) { effect(p.value(p.receiver(at))) }
	removeAll, removeOne := func(path string) { p.remove(path, true) }, func(path string) { p.remove(path, false) }
	show := func(path string) { p.show(path) }
	switch {
	case p.startsCommand(name, receiver):
		p.start(name, args)
	case among(name, "exec eval") && p.mentions("urlopen requests fetch httpx b64decode atob decode64 decode_base64 base64") && receiver == "":
		p.flag(ruleUnreadCode, "")
	case among(name, "exec eval") && receiver == "":
		each(0, func(code string) { p.nested(func() string { p.inline(p.language, code); return "" }) })
	case among(name, "execute executescript exec query exec_driver_sql do") && !p.words[":memory:"]:
		each(0, p.sql)
	case among(name, "drop_database dropDatabase flushall flushdb drop_all"):
		p.flag(ruleDatabase, name)
	case among(name, "rmtree rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure rimraf rimrafSync removeSync emptyDirSync"):
		each(0, removeAll)
	case among(name, "rmSync rmdirSync rm rmdir remove") && p.words["recursive"]:
		each(0, removeAll)
	case name == "unlink" && len(args) == 0:
		self(removeOne)
	case among(name, "unlink unlinkSync rmSync rm rm_f"), among(receiver+"."+name, "os.remove Deno.remove File.delete FileUtils.remove"):
		each(0, removeOne)
	case among(name, "read_text read_bytes"):
		self(show)
	case among(name, "write_text write_bytes"):
		self(p.overwrite)
	case name == "open" && p.language == "perl":
		p.perlOpen(args)
	case among(name, "open openSync fopen") && len(args) > 1 && writesMode(p.value(args[1])):
		each(0, p.write)
	case among(name, "open openSync fopen readFileSync readFile createReadStream readTextFile file_get_contents dotenv_values"),
		among(receiver, "File IO") && among(name, "read readlines foreach binread"):
		each(0, show)
	case among(name, "writeFileSync writeFile appendFileSync appendFile createWriteStream writeTextFile file_put_contents truncateSync"),
		among(receiver+"."+name, "File.write IO.write File.binwrite os.truncate"):
		each(0, p.write)
	case among(name, "copyfile copyFileSync cpSync copytree"), among(receiver, "shutil FileUtils") && among(name, "copy copy2 cp cp_r"):
		each(0, show)
		each(1, p.write)
	case name == "renameSync", among(receiver, "os shutil FileUtils File") && among(name, "rename replace move mv"):
		each(0, p.move)
		each(1, p.write)
	case name == "chdir":
		each(0, p.changeFolder)
	}
}

func writesMode(mode string) bool { return len(mode) <= 3 && strings.ContainsAny(mode, "wa+") }

func (p program) perlOpen(args [][]token) {
	var text string
	for _, arg := range args[min(1, len(args)):] {
		text += p.value(arg)
	}
	if path := strings.TrimLeft(text, "<> "); strings.HasPrefix(text, ">") {
		p.write(path)
	} else {
		p.show(path)
	}
}

func (p program) startsCommand(name, receiver string) bool {
	switch p.language {
	case "python":
		return among(name, "system popen") || receiver == "os" && (strings.HasPrefix(name, "exec") || strings.HasPrefix(name, "spawn")) ||
			p.words["subprocess"] && among(name, "run call Popen check_call check_output getoutput getstatusoutput")
	case "node":
		return p.mentions("child_process node:child_process execa shelljs Bun") && among(name, "exec execSync execFile execFileSync spawn spawnSync execa execaSync")
	}
	return among(name, "system exec spawn popen popen3 capture2 capture2e capture3 shell_exec passthru")
}

// start judges a command that is given as one line, or as its words.
func (p program) start(name string, args [][]token) {
	var argv []string
	for i, arg := range args {
		if i > 0 && (tokenAt(arg, 1).is("= :") || tokenAt(arg, 0).is("{ (")) {
			break // options follow
		}
		if i == 1 && strings.HasPrefix(name, "exec") && p.language == "python" {
			argv = nil // the first word is given twice
		}
		argv = append(argv, p.list(arg)...)
	}
	if len(argv) == 1 {
		p.subshell().script(argv[0], "")
	} else {
		p.subshell().runInner(argv, "")
	}
}
