package transform

import (
	"crypto/ed25519"
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/jos-workstation/jos/kernel/internal/ids"
)

// testdata/evidence.json was left by a real transform. Every later version must verify it as it is.
func stored(t *testing.T) (source []byte, e Evidence) {
	source, err := os.ReadFile("testdata/evidence.json")
	if err == nil {
		err = json.Unmarshal(source, &e)
	}
	if err != nil {
		t.Fatal(err)
	}
	return source, e
}

func TestStoredEvidenceStillVerifies(t *testing.T) {
	source, _ := stored(t)
	if finding, err := Verify(source); !finding.OK {
		t.Errorf("%+v, %v", finding, err)
	}
}

func TestAForgeryFailsAlthoughItIsSigned(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil) // it never fails
	for name, c := range map[string]struct {
		forge  func(*Evidence)
		reason string
	}{
		"nothing":        {func(*Evidence) {}, ""},
		"another result": {func(e *Evidence) { e.OutputHash = ids.Hash([]byte("forged")) }, "wrong_result"},
		"another input":  {func(e *Evidence) { e.Input = []byte("forged") }, "input_mismatch"},
		"both, consistently": {func(e *Evidence) {
			e.Input, e.InputHash, e.OutputHash = []byte("a"), ids.Hash([]byte("a")), ids.Hash([]byte("A"))
		}, "bad_proof"},
		"another worker":    {func(e *Evidence) { e.Worker.Name = "jos-reverse-1" }, "wrong_worker"},
		"another binary":    {func(e *Evidence) { e.Worker.Hash = ids.Hash(nil) }, "bad_proof"},
		"another operation": {func(e *Evidence) { e.Operation = "sh" }, "unknown_operation"},
		"a stale challenge": {func(e *Evidence) { e.Proof.Challenge = ids.Hex(nil) }, "bad_proof"},
		"a probe through":   {func(e *Evidence) { e.Proof.Probes[0].Denied = false }, "bad_proof"},
		"no control":        {func(e *Evidence) { e.Proof.Probes[2].Control = false }, "bad_proof"},
		"a probe left out":  {func(e *Evidence) { e.Proof.Probes = e.Proof.Probes[:len(e.Proof.Probes)-1] }, "bad_proof"},
	} {
		_, e := stored(t)
		c.forge(&e)
		source, _ := e.Sign(key) // Verify fails on what could not be written
		if finding, err := Verify(source); err != nil || finding.Reason != c.reason || finding.OK != (c.reason == "") {
			t.Errorf("%s: %+v, %v", name, finding, err)
		}
	}
}

func FuzzVerify(f *testing.F) {
	source, _ := os.ReadFile("testdata/evidence.json") // the other tests say if it is missing
	f.Add(source)
	f.Add([]byte(`{"jos_evidence":1,"proof":{"probes":[null]}}`))
	f.Fuzz(func(t *testing.T, source []byte) {
		if finding, err := Verify(source); err == nil && finding.OK == (finding.Reason != "") {
			t.Errorf("%+v", finding)
		}
	})
}
