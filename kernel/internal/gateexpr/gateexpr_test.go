package gateexpr

import (
	"strings"
	"testing"
)

func TestHolds(t *testing.T) {
	three, killed := Facts{Exit: new(3), DurationMS: 20}, Facts{}
	for source, want := range map[string][2]bool{
		"exit == 3": {true, false}, "exit_code != 0": {true, true}, "exit < 5": {true, false}, "exit in [0, 3]": {true, false},
		"ok": {false, false}, "!ok && duration_ms >= 20": {true, false}, "not ok or exit == 0": {true, true},
		"all(exit == 3, any(ok, duration_ms < 1e3))": {true, false},
		"tokens < 100": {false, false}, "grade == 'A'": {false, false}, "exit == null": {false, true},
	} {
		if err := Check(source); err != nil {
			t.Errorf("%s: %v", source, err)
		}
		if got := [2]bool{Holds(source, three), Holds(source, killed)}; got != want {
			t.Errorf("%s = %v, want %v", source, got, want)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, source := range []string{"", "exit 0", "exit = 0", "human", "exit", "1", "1 in 1..1e9", `len("a") == 1`, "exit.a == 1", "let a = 1; ok", "exit + 1 == 1", strings.Repeat("!", 2000) + "ok"} {
		if Check(source) == nil || Holds(source, Facts{OK: true, Exit: new(0)}) {
			t.Errorf("%.40q was taken", source)
		}
	}
}

func FuzzCondition(f *testing.F) {
	for _, seed := range []string{"exit == 0", "all(ok, any())", "exit(1)", "-ok", "[ok] == [true]", "all == any"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if Holds(source, Facts{OK: true, Exit: new(0)}) && Check(source) != nil {
			t.Fatalf("%q holds, though it is refused", source)
		}
	})
}
