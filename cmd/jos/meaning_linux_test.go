package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
)

func TestSearchFusesWordsWithMeaning(t *testing.T) {
	var embedded atomic.Int64
	// Its two dimensions are vehicles and all else. It answers in reverse, as the protocol allows.
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Model string   `json:"model"`
			Input []string `json:"input"`
		}
		if json.UnmarshalRead(r.Body, &asked) != nil || r.URL.Path != "/v1/embeddings" || asked.Model != "m" || r.Header.Get("Authorization") != "Bearer sesame" {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		var data []string
		for i, text := range slices.Backward(asked.Input) {
			vector := map[bool]string{true: "[0.9,-0.1]", false: "[0,1]"}[strings.Contains(text, "car") || strings.Contains(text, "automobile")]
			data = append(data, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, vector))
		}
		embedded.Add(int64(len(data)))
		_, _ = fmt.Fprintf(w, `{"object":"list","data":[%s]}`, strings.Join(data, ",")) // jos would tell
	}))
	defer endpoint.Close()
	d := newDesk(t)
	d.configure(fmt.Sprintf("[memory]\nembedding_url = %q\nembedding_model = 'm'\nembedding_secret = 'KEY'", endpoint.URL+"/v1"))
	setKey := func(key string) { d.command("sh", "-c", "echo "+key+" | jos secrets set KEY --stdin").start().exits(0) }
	setKey("sesame")
	for _, text := range []string{"Wash the car", "Paint the car", "Paint the shed", "Water the lawn"} {
		d.jos(0, "remember", text)
	}
	d.wantAnswer("Paint the car", "/0/text", "search", "paint automobile")
	d.wantAnswer("3", "/length", "search", "paint automobile")
	if d.jos(0, "island", "paint"); embedded.Load() != 4+2 {
		t.Errorf("%d texts were sent, for four memories and two searches", embedded.Load())
	}

	setKey("mistaken")
	told := d.jos(0, "search", "shed")
	d.wantMatch(told, "Paint the shed")
	d.wantMatch(told, "words alone.*401")
	d.wantNoMatch(told, "mistaken")
}
