package guard

import (
	"slices"
	"strings"
)

const cover = "***"

// Covered reports whether a line has had something blanked.
func Covered(line string) bool { return strings.Contains(line, cover) }

// Blank hides what looks like a secret in a line: a value under a telling name,
// the password in a URL or after a client's option, a private key, and a token
// that its look gives away. It covers only text, never a $ or a backtick, so
// that nothing which runs is hidden from whoever approves the line.
func Blank(line string) string {
	var blanked strings.Builder
	copied := 0
	hide := func(from, to int) {
		if from >= copied && to > from {
			blanked.WriteString(line[copied:from] + cover)
			copied = to
		}
	}
	client := ""
	// What is piped to a program that takes a secret on stdin is one.
	pipesSecret := containsAny(line, "-stdin", "--with-token", "secret set", "secrets set", "sudo -S", "chpasswd")
	for at := 0; at < len(line); {
		if !isTokenByte(line[at]) {
			at++
			continue
		}
		end := at + span(line[at:], isTokenByte)
		word := line[at:end]
		if before := strings.TrimRight(line[max(at-8, 0):at], " "); isClient(word) && !strings.HasSuffix(before, "-h") || strings.HasSuffix(before, "&&") {
			client = word
		}
		switch from, to := secretAt(line, at, end, client); {
		case looksSecret(word):
			hide(at, end)
		case to > from:
			hide(from, to)
		case pipesSecret && strings.HasSuffix(strings.TrimRight(line[max(at-8, 0):at], ` "'`), "<<<"):
			hide(valueAt(line, at-span(line[at-1:at], func(b byte) bool { return b == '"' || b == '\'' })))
		case pipesSecret && among(word, "echo printf"):
			from := end + span(line[end:], func(b byte) bool { return b == ' ' })
			for _, lead := range []string{"-n ", "%s ", "'%s' ", `"%s" `} {
				from = len(line) - len(strings.TrimPrefix(line[from:], lead))
			}
			hide(valueAt(line, from))
		}
		at = max(end, copied)
	}
	return blanked.String() + line[copied:]
}

func isTokenByte(b byte) bool { return b < 0x80 && b != '$' && isWordByte(b) || b == '-' }

func span(text string, belongs func(byte) bool) (length int) {
	for length < len(text) && belongs(text[length]) {
		length++
	}
	return length
}

func isClient(word string) bool {
	return among(word, "mysql mysqldump mysqladmin mariadb sshpass redis-cli curl login mongosh mongo sqlcmd secret secrets unzip zip openssl ssh mkdir cp")
}

// secretAt is the secret that the word from at to end announces, if it does. client is the last program named.
func secretAt(line string, at, end int, client string) (from, to int) {
	word, rest := line[at:end], line[end:]
	lower := strings.ToLower(word)
	switch {
	case word == "services" && strings.HasSuffix(line[:at], "hooks.slack.com/"), word == "webhooks" && strings.HasSuffix(line[:at], "/api/"):
		return valueAt(line, min(end+1, len(line)))
	case word == "login" && strings.HasSuffix(line[:at], "vault ") && !strings.HasPrefix(rest, " -"),
		client == "secrets" && strings.HasSuffix(line[:at], "secrets set ") && strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " -"):
		return valueAt(line, min(end+1, len(line)))
	case client == "curl" && strings.HasPrefix(word, "-u") && len(word) > 2:
		return valueAt(line, at+2)
	case lower == "cookie" && strings.HasPrefix(rest, ": "):
		return end + 2, end + 2 + span(rest[2:], func(b byte) bool { return strings.IndexByte("\"'`$\n|&", b) < 0 })
	case among(lower, "key sig signature session") && strings.HasPrefix(rest, "=") && (word == "KEY" || at > 0 && strings.IndexByte("?&", line[at-1]) >= 0):
		return valueAt(line, end+1)
	case strings.HasPrefix(rest, "://"):
		return urlPassword(line, end+len("://"))
	case strings.HasPrefix(word, "KEY-----") && strings.HasSuffix(line[:at], "PRIVATE ") && !strings.Contains(line[max(at-32, 0):at], "END "):
		from = at + len("KEY-----")
		return from, from + keyLength(line[from:])
	case among(client, "mysql mysqldump mysqladmin mariadb sshpass") && strings.HasPrefix(word, "-p") && (len(word) > 2 || strings.IndexAny(rest, `'"`) == 0):
		return valueAt(line, at+2)
	case word == "-p" && among(client, "sshpass login mongosh mongo"), word == "-a" && client == "redis-cli", word == "-P" && among(client, "sqlcmd unzip zip"), word == "-k" && client == "openssl",
		among(word, "-b --body") && client == "secret",
		among(word, "-u --user -b") && client == "curl", among(word, "Bearer bearer Basic AUTH"), lower == "by" && strings.HasSuffix(strings.ToLower(line[max(at-11, 0):at]), "identified "):
		return valueAt(line, end+span(rest, func(b byte) bool { return b == ' ' || b == '=' }))
	case !namesSecret(lower):
		return 0, 0
	}
	// Between a name and its value: NAME=, "name": , name: or, after an option or in SQL, a space.
	gap := span(rest, func(b byte) bool { return b == '"' || b == '\'' || b == '\\' || b == ']' })
	joint := span(rest[gap:], func(b byte) bool { return b == ' ' || b == '=' || b == ':' })
	spaced := gap == 0 && (isOption(word) || strings.HasSuffix(line[:at], " set ") && strings.Contains(word, "_") || strings.HasPrefix(rest[joint:], "'"))
	if joint == 0 || !strings.ContainsAny(rest[gap:gap+joint], "=:") && (!spaced || strings.HasPrefix(rest[joint:], "-")) {
		return 0, 0
	}
	if from = end + gap + joint; strings.Contains(line[from:min(from+16, len(line))], "://") {
		return 0, 0 // the host is worth seeing, and a password in it is found in its turn
	}
	for _, scheme := range []string{"Bearer ", "Basic ", "token ", "Token "} {
		if strings.HasPrefix(line[from:], scheme) {
			from += len(scheme)
		}
	}
	return valueAt(line, from)
}

func namesSecret(lower string) bool {
	parts := strings.FieldsFunc(lower, func(r rune) bool { return r == '_' || r == '-' })
	if among(last(parts), "file path stdin dir url name id") {
		return false
	}
	return containsAny(lower, "password", "passwd", "passphrase", "secret", "token", "apikey", "credential", "authorization", "cookie", "accesskey", "privatekey") ||
		slices.ContainsFunc(parts, func(part string) bool {
			return among(part, "pass auth pat") || among(part, "key pwd") && len(parts) > 1
		})
}

// valueAt is the text of the word or the quoted string that begins at from, up to anything in it that runs.
func valueAt(line string, from int) (int, int) {
	ends := " \t\r\n\"'`$;&|<>()"
	from += span(line[from:min(from+1, len(line))], func(b byte) bool { return b == '\\' })
	if from < len(line) && (line[from] == '"' || line[from] == '\'') {
		ends, from = line[from:from+1]+"`\n", from+1
	}
	to := from + span(line[from:], func(b byte) bool { return strings.IndexByte(ends, b) < 0 })
	value := line[from:to]
	if substitution := strings.Index(value, "$("); substitution >= 0 {
		to = from + substitution
	} else if strings.HasPrefix(value, "$") && line[from-1] == '"' || containsAny(value, "; ", " && ", " | ") {
		return 0, 0 // a variable, or a quote that ended a string and began none
	}
	return from, to
}

func urlPassword(line string, from int) (int, int) {
	authority := line[from:]
	authority = authority[:span(authority[:min(len(authority), 1024)], func(b byte) bool { return strings.IndexByte(" \t\n\"'`(", b) < 0 })]
	at := strings.LastIndexByte(authority, '@')
	user, password, _ := strings.Cut(authority[:max(at, 0)], ":")
	if port, _, pathFollows := strings.Cut(password, "/"); password != "" && !strings.Contains(user, "/") && (!pathFollows || strings.Trim(port, "0123456789") != "") {
		return from + len(user) + 1, from + at
	}
	const longestUser = 20
	if at > longestUser && !strings.Contains(authority[:at], "/") {
		return from, from + at
	}
	return 0, 0
}

func keyLength(text string) int {
	body := text[:span(text, func(b byte) bool { return isTokenByte(b) || strings.IndexByte("+/=\\\r\n :,", b) >= 0 })]
	if end := strings.Index(body, "-----END"); end >= 0 {
		return end
	}
	return span(body, func(b byte) bool { return b != ' ' })
}

// looksSecret knows the issuers' prefixes, and long runs of mixed letters and digits.
func looksSecret(word string) bool {
	const shortest, random = 16, 32
	if len(word) < shortest {
		return false
	}
	for prefix := range strings.FieldsSeq("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ whsec_ xoxb- xoxp- xoxa- xapp- AKIA ASIA AIza ya29 npm_ pypi- hf_ dop_v1_ eyJ AGE-SECRET-KEY") {
		if strings.HasPrefix(word, prefix) && !strings.HasPrefix(word, "npm_config") {
			return true
		}
	}
	count := func(from, to rune) (n int) {
		for _, r := range word {
			if from <= r && r <= to {
				n++
			}
		}
		return n
	}
	return len(word) >= random && count('0', '9') >= 2 && count('a', 'z') >= len(word)/5 && count('A', 'Z') >= len(word)/5 && !strings.HasPrefix(word, "Test")
}
