package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// network is the programs that fetch, upload and send mail.
func (s *shell) network(c call) (printed string, handled bool) {
	switch c.name {
	case "curl":
		s.curl(c)
	case "wget":
		o := readOptions(c.args, "-O -P -o --output-document --post-file --body-file --header")
		s.showAll(o.values("--post-file --body-file"), "")
		s.download(cmp.Or(o.value("-O --output-document"), cmp.Or(o.value("-P"), ".")+"/"+path.Base(o.operand(0))))
	case "http", "https", "xh":
		s.attached(c.args)
	case "nc", "ncat", "netcat", "socat", "fetch", "aria2c":
		if c.mentions("-e|--exec|--sh-exec|EXEC:*|exec:*") {
			s.flag(ruleUnreadCode, "it gives a shell to the other end")
		}
	case "gh", "glab":
		o := readOptions(c.args, "-F -d -f -b -t -R --body-file --desc --body --title --repo --input")
		if s.showAll(o.values("-F --body-file --input"), ""); among(o.operand(0), "gist release snippet") {
			s.showAll(after(o.operands, 2), "")
		}
		return derived(map[string]string{"api": fetched}[o.operand(0)]), true
	case "aws", "gsutil", "rclone":
		if words := readOptions(c.args, "").operands; c.mentions("cp|sync|copy|copyto") && len(words) > 1 {
			s.show(words[len(words)-2])
		}
		return anything, true
	case "mail", "mailx", "s-nail", "mutt", "neomutt", "sendmail", "msmtp", "ssmtp", "swaks", "sendemail":
		s.mail(c)
		return "", true
	default:
		return "", false
	}
	return fetched, true
}

func (s *shell) curl(c call) {
	const data = "-d -F -H --data --data-binary --data-urlencode --data-ascii --form --json --header"
	o := readOptions(c.args, data+" -o -T -X -u -A -b -e -m -w -x -K --output --upload-file --request --mail-from --mail-rcpt")
	s.attached(o.values(data))
	s.showAll(o.values("-T --upload-file"), "")
	forEach(o.values("-o --output"), s.download)
	if o.has("-O --remote-name") {
		s.download(path.Base(o.operand(0)))
	}
	s.sendAs(o.values("--mail-from"))
}

// attached judges the files that values name with @ or <.
func (s *shell) attached(values []string) {
	for _, value := range values {
		field, name, ok := strings.Cut(strings.Replace(value, "=<", "=@", 1), "@")
		if name, _, _ = strings.Cut(name, ";"); ok && !strings.ContainsAny(field, " {\"") {
			s.show(s.tilde(name))
		}
	}
}

func (s *shell) download(name string) {
	if name != "-" {
		s.overwrite(name)
		s.remember(name, fetched)
	}
}

func (s *shell) mail(c call) {
	o := readOptions(c.args, "-f -r -a -A -s -S -e -c -b -F --from --h-From --header --attach --return-address --append")
	senders := o.values("-r --from --h-From --return-address")
	if !strings.Contains(c.name, "mutt") && !among(c.name, "mail mailx s-nail") {
		senders = append(senders, o.values("-f")...)
	}
	head, _, _ := strings.Cut(c.stdin, "\n\n")
	for _, line := range slices.Concat(o.values("-a -S -e --header --append"), strings.Split(head, "\n")) {
		lower := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(line), "set "), "my_hdr ")
		if strings.HasPrefix(lower, "from:") || strings.HasPrefix(lower, "from=") {
			senders = append(senders, lower[len("from:"):])
		}
	}
	s.showAll(o.values("-a -A --attach"), "")
	s.sendAs(senders)
}

func (s *shell) sendAs(senders []string) {
	for _, sender := range senders {
		if _, bracketed, ok := strings.Cut(sender, "<"); ok {
			sender, _, _ = strings.Cut(bracketed, ">")
		}
		sender = strings.Trim(sender, " \t\r\"'")
		if !slices.ContainsFunc(s.world.Addresses(), func(own string) bool { return strings.EqualFold(own, sender) }) {
			s.flag(ruleMail, sender)
		}
	}
}
