package terms

import (
	"slices"
	"strings"
	"testing"
)

func finds(query, text string) bool {
	words, indexed := OfQuery(query), OfText(text)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(indexed, word) })
}

func TestWhatAQueryFinds(t *testing.T) {
	for text, queries := range map[string]string{
		"Pushing tags":        "push pushed tag TAG",
		"call parseConfig()":  "parseConfig parse_config parseconfig ParseConfig config parsing",
		"HTTPServer URLs":     "http server httpserver url",
		"OAuth2 sha256":       "oauth oauth2 sha SHA256",
		"MAX_RETRY_COUNT":     "retries maxRetryCount",
		"Café Straße, Łódź":   "cafe CAFÉ cafe\u0301 strasse lodz",
		"設定ファイルを読むCLI":        "設定 ファイル ﾌｧｲﾙ 読 cli",
		"배포는 금요일에 하지 않는다":     "배포 금요일",
		"Сборка ΟΔΌΣ ｆｕｌｌ":    "сборка οδος full",
		"--follow-tags v1.22": "follow-tags v1.22",
	} {
		for query := range strings.FieldsSeq(queries) {
			if !finds(query, text) {
				t.Errorf("%q does not find %q: %q, %q", query, text, OfQuery(query), OfText(text))
			}
		}
	}
	for query, text := range map[string]string{"the": "the build", "定設": "設定", "パス": "バス", "parseConfig": "parse the input"} {
		if finds(query, text) {
			t.Errorf("%q finds %q", query, text)
		}
	}
}

func FuzzTermsFitInKeys(f *testing.F) {
	for _, seed := range []string{"", "_", "a/b\x00\xff", strings.Repeat("é", 99), "\u0301x", "ﷺ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range OfText(text) {
			if term == "" || len(term) > longest || strings.Contains(term, "/") {
				t.Errorf("%q has the term %q", text, term)
			}
		}
	})
}
