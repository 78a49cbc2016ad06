package guard

import (
	"slices"
	"strings"
	"unicode"
)

// database is the clients that are given statements to run.
func (s *shell) database(c call) (printed string, handled bool) {
	var statements []string
	switch c.name {
	case "psql", "pgcli", "usql", "snowsql":
		o := readOptions(c.args, "-c -f -h -p -U -d -v --command --file")
		statements = append(o.values("-c --command"), s.contents(o.values("-f --file"))...)
	case "mysql", "mariadb", "mycli", "cqlsh", "cockroach":
		statements = readOptions(c.args, "-e -h -u -P -D -p? --execute").values("-e --execute")
	case "clickhouse-client", "clickhouse", "sqlcmd":
		statements = readOptions(c.args, "-q -Q --query").values("-q -Q --query")
	case "wrangler":
		statements = readOptions(c.args, "--command").values("--command")
	case "sqlite3", "duckdb", "litecli", "bq", "turso":
		if slices.Contains(c.args, ":memory:") || slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "/") && s.isScratch(arg) }) {
			return anything, true
		}
		statements = c.args
	case "redis-cli", "valkey-cli", "keydb-cli":
		s.redis(c)
		return someName + "\n", true
	case "mongo", "mongosh":
		forEach(append(readOptions(c.args, "--eval").values("--eval"), c.stdin), s.mongo)
		return anything, true
	default:
		return "", false
	}
	forEach(append(statements, c.stdin), s.sql)
	return anything, true
}

func (s *shell) contents(names []string) (contents []string) {
	for _, name := range names {
		content, _ := s.contentOf(name, "")
		contents = append(contents, content)
	}
	return contents
}

func (s *shell) redis(c call) {
	o := leadingOptions(c.args, "-h -p -a -n -u -s -r -i --user --pass --pattern --cacert --cert --key")
	for _, line := range append(strings.Split(c.stdin, "\n"), strings.Join(o.operands, " ")) {
		verb := strings.ToUpper(first(strings.Fields(line)))
		if among(verb, "FLUSHALL FLUSHDB SHUTDOWN") || among(verb, "DEL UNLINK") && strings.HasSuffix(line, " "+someName) {
			s.flag(ruleDatabase, verb)
		}
	}
}

func (s *shell) mongo(script string) {
	tokens := lex("node", script)
	for i, t := range tokens {
		if t.kind != word || tokenAt(tokens, i+1).text != "(" {
			continue
		}
		all := tokenAt(tokens, i+2).text == ")" || tokenAt(tokens, i+2).text == "{" && tokenAt(tokens, i+3).text == "}"
		if among(t.text, "drop dropDatabase dropAllUsers") || among(t.text, "deleteMany remove updateMany") && all {
			s.flag(ruleDatabase, t.text)
		}
	}
}

func (s *shell) sql(script string) {
	if !s.spend(len(script)) {
		return
	}
	for statement := range strings.SplitSeq(bareSQL(script), ";") {
		words := strings.FieldsFunc(statement, func(r rune) bool { return unicode.IsSpace(r) || r == '(' || r == ')' })
		if at := slices.IndexFunc(words, func(w string) bool { return among(w, "DELETE UPDATE") }); at > 0 && among(words[0], "WITH BEGIN DO") {
			words = words[at:]
		}
		if destroysData(words) {
			s.flag(ruleDatabase, strings.Join(words[:min(len(words), 3)], " "))
		}
	}
}

func destroysData(words []string) bool {
	switch rest := after(words, 1); first(words) {
	case "DROP":
		return among(first(rest), "DATABASE SCHEMA TABLE KEYSPACE OWNED TABLESPACE USER ROLE") || slices.Contains(rest, "CASCADE")
	case "TRUNCATE":
		return len(rest) > 0
	case "DELETE", "UPDATE":
		where := slices.Index(rest, "WHERE")
		complete := slices.Contains(rest, "FROM") || slices.Contains(rest, "SET")
		return complete && (where < 0 || among(strings.Join(rest[where+1:], ""), "1=1 TRUE 1"))
	case "ALTER":
		at := slices.Index(rest, "DROP")
		return first(rest) == "TABLE" && at >= 0 && !among(first(after(rest, at+1)), "CONSTRAINT INDEX DEFAULT NOT FOREIGN PRIMARY KEY")
	}
	return false
}

// bareSQL is a script in capitals, without its comments and strings. A client's own command ends at its line.
func bareSQL(script string) string {
	var bare strings.Builder
	for script != "" {
		end, keep := "", " "
		switch {
		case strings.HasPrefix(script, "--"):
			end = "\n"
		case strings.HasPrefix(script, "/*"):
			end = "*/"
		case script[0] == '\'':
			end, keep = "'", "''"
		case script[0] == '\\':
			end, keep = "\n", ";"
		default:
			bare.WriteByte(script[0])
			script = script[1:]
			continue
		}
		_, script, _ = strings.Cut(script[1:], end)
		bare.WriteString(keep)
	}
	return strings.ToUpper(bare.String())
}
