package egress

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestGrants(t *testing.T) {
	p := New([]string{"Example.com", "*.example.org", "db.example.net:5432"}, nil)
	for address, want := range map[string]bool{
		"example.com:443": true, "example.com:80": true, "a.example.com:443": false, "notexample.com:443": false, "example.com.example.net:443": false,
		"a.b.example.org:443": true, "example.org:443": false, "aexample.org:443": false, "db.example.net:5432": true, "db.example.net:22": false,
	} {
		if host, port, _ := strings.Cut(address, ":"); p.grants(host, port) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func FuzzAValueIsConcealedHoweverItIsSplit(f *testing.F) {
	f.Add("a secsecret, secretsecret and sec", "secret")
	f.Add("aaab aab", "aab")
	f.Fuzz(func(t *testing.T, text, value string) {
		if value == "" {
			return
		}
		got, err := io.ReadAll(&concealer{ReadCloser: io.NopCloser(iotest.OneByteReader(strings.NewReader(text))), value: []byte(value), standIn: []byte("*")})
		if want := strings.ReplaceAll(text, value, "*"); err != nil || string(got) != want {
			t.Errorf("got %q, want %q; %v", got, want, err)
		}
	})
}
