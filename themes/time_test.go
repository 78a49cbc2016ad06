package themes

import (
	"testing"
	"time"
)

func TestDurationAndAge(t *testing.T) {
	for _, test := range []struct{ in, duration, age string }{
		{"-5s", "0ms", "0s"},
		{"4ms", "4ms", "0s"},
		{"99.9ms", "99ms", "0s"},
		{"300ms", "0.3s", "0s"},
		{"12.46s", "12.4s", "12s"},
		{"59.99s", "59.9s", "59s"},
		{"1m", "1m00s", "1m"},
		{"2m5s", "2m05s", "2m"},
		{"1h2m", "1h02m", "1h"},
		{"50h", "50h00m", "2d"},
	} {
		d, err := time.ParseDuration(test.in)
		if err != nil {
			t.Fatal(err)
		}
		if Duration(d) != test.duration || Age(d) != test.age {
			t.Errorf("%s: got %s and %s, want %s and %s", test.in, Duration(d), Age(d), test.duration, test.age)
		}
	}
}
