package capability

import (
	"cmp"
	"time"
)

// DefaultOutputBytes bounds each stream of a step for which nothing else does.
const DefaultOutputBytes = 1 << 20

// Limits are ceilings. A nil one was not declared.
type Limits struct {
	Seconds       *float64 `json:"seconds,omitzero"`
	OutputBytes   *float64 `json:"output_bytes,omitzero"`
	Retries       *float64 `json:"retries,omitzero"`
	Tokens        *float64 `json:"tokens,omitzero"`
	ContextTokens *float64 `json:"context_tokens,omitzero"`
	CostUSD       *float64 `json:"cost_usd,omitzero"`
}

// Limit is one of the Limits, under its name in a document.
type Limit struct {
	Name  string
	Value **float64
}

// Each lists the limits, for reading or setting by name.
func (l *Limits) Each() [6]Limit {
	return [...]Limit{
		{"seconds", &l.Seconds}, {"output_bytes", &l.OutputBytes}, {"retries", &l.Retries},
		{"tokens", &l.Tokens}, {"context_tokens", &l.ContextTokens}, {"cost_usd", &l.CostUSD},
	}
}

// Min is the tighter of each pair of limits.
func (l Limits) Min(other Limits) Limits {
	theirs := other.Each()
	for i, mine := range l.Each() {
		if their := *theirs[i].Value; their != nil && (*mine.Value == nil || *their < **mine.Value) {
			*mine.Value = their
		}
	}
	return l
}

// OrDefaults fills in the limits that every process must have.
func (l Limits) OrDefaults(seconds float64) Limits {
	l.Seconds = cmp.Or(l.Seconds, &seconds)
	l.OutputBytes = cmp.Or(l.OutputBytes, new(float64(DefaultOutputBytes)))
	l.Retries = cmp.Or(l.Retries, new(0.0))
	return l
}

// Duration is the time limit, which must be set.
func (l Limits) Duration() time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(*l.Seconds, century) * float64(time.Second))
}

// Bytes is the output limit, which must be set.
func (l Limits) Bytes() int64 { return int64(min(*l.OutputBytes, 1<<62)) }
