// Package consensus settles votes by the Friedkin–Johnsen model: each voter
// stays partly with their vote, and partly takes on the opinions that they trust.
package consensus

import "math"

// Shares iterates x′ = (1−s)·x₀ + s·W·x to its fixed point, and returns each
// option's mean support there. votes[i] is the option that voter i chose, and
// trust[i][j] how much i trusts j; a voter who trusts nobody trusts only
// themself. rests is false if opinions keep moving, as they can when s is 1.
func Shares(votes []int, options int, trust [][]float64, s float64) (shares []float64, rests bool) {
	const mostRounds, still = 100_000, 1e-13
	weights := normalised(trust)
	shares, rests = make([]float64, options), true
	for option := range shares {
		first := make([]float64, len(votes))
		for i, vote := range votes {
			if vote == option {
				first[i] = 1
			}
		}
		x, next := append([]float64(nil), first...), make([]float64, len(votes))
		moved := math.Inf(1)
		for round := 0; round < mostRounds && moved > still; round++ {
			moved = 0
			for i, row := range weights {
				heard := 0.0
				for j, weight := range row {
					heard += weight * x[j]
				}
				next[i] = (1-s)*first[i] + s*heard
				moved = max(moved, math.Abs(next[i]-x[i]))
			}
			x, next = next, x
		}
		rests = rests && moved <= still
		for _, support := range x {
			shares[option] += support / float64(len(votes))
		}
	}
	return shares, rests
}

func normalised(trust [][]float64) [][]float64 {
	weights := make([][]float64, len(trust))
	for i, row := range trust {
		sum := 0.0
		for _, weight := range row {
			sum += weight
		}
		if weights[i] = make([]float64, len(row)); sum == 0 {
			weights[i][i] = 1
			continue
		}
		for j, weight := range row {
			weights[i][j] = weight / sum
		}
	}
	return weights
}
