package jsontree

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const numberHint = "write it as a string, or as a number that a 64-bit float keeps exactly"

// ParseNumber reads a JSON number literal, and refuses one whose value would
// change on its way through the canonical form.
func ParseNumber(literal string) (float64, error) {
	const exactDigits, largestExact = 15, 1 << 53
	number, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return 0, fmt.Errorf("number %.40s is not finite", literal)
	}
	if len(literal) <= exactDigits && !strings.ContainsAny(literal, "eE") {
		return number, nil
	}
	if size := math.Abs(number); size > largestExact && size < 1e21 {
		return 0, fmt.Errorf("integer %.40s is beyond ±2^53 and below 10^21, where the canonical form cannot keep it", literal)
	}
	if decimalOf(literal) != decimalOf(strconv.FormatFloat(number, 'e', -1, 64)) {
		return 0, fmt.Errorf("number %.40s would be rounded in the canonical form", literal)
	}
	return number, nil
}

// decimal is a magnitude as 0.digits × 10^exponent, with no padding zeros.
type decimal struct {
	digits   string
	exponent int
}

func decimalOf(literal string) decimal {
	mantissa, power, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(literal, "-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.Atoi(power) // absent is 0; an absurd one saturates, and then differs
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	return decimal{strings.TrimRight(digits, "0"), exponent + len(digits) - len(fraction)}
}
