package tracker

import (
	"cmp"
	"context"
)

const (
	trustKey = "trust/"
	// evenTrust is the weight of a seat that nothing is known of, oneself included.
	evenTrust = 0.5
)

// trustRow is how far one seat trusts each other.
type trustRow map[string]trust

type trust struct {
	Weight float64 `json:"weight"`
	// Outcomes is how many decisions the weight has learnt from.
	Outcomes int    `json:"outcomes,omitzero"`
	Why      string `json:"why,omitempty"`
}

func (r trustRow) of(seat string) trust {
	if known, ok := r[seat]; ok {
		return known
	}
	return trust{Weight: evenTrust}
}

func (r trustRow) check() error {
	for _, t := range r {
		if inRange := t.Weight >= 0 && t.Weight <= 1 && t.Outcomes >= 0; !inRange {
			return invalid("a weight is from 0 to 1, and not %v", t.Weight).try("a seat that has no row weighs %v", evenTrust)
		}
	}
	return nil
}

func trustRowKey(project, seat string) string { return trustKey + project + "/" + seat }

func rowOrEmpty(row *trustRow, err error) (trustRow, error) {
	if row == nil {
		return trustRow{}, err
	}
	return *row, err
}

// Trust sets how far one seat trusts another in a project, from 0 to 1.
func (s Seats) Trust(ctx context.Context, who Actor, project, truster, trusted string, weight float64, why string) error {
	if err := cmp.Or(checkWords("seat", truster, trusted), checkWords("reason", cmp.Or(why, "none")), trustRow{trusted: {Weight: weight}}.check()); err != nil {
		return err
	}
	return s.db.change(ctx, event{Seat: who.Seat, What: "trusted", Subject: trusted}, func(tx *transaction) error {
		row, err := rowOrEmpty(get[trustRow](ctx, tx, trustRowKey(project, truster)))
		row[trusted] = trust{Weight: weight, Why: why}
		return cmp.Or(err, put(tx, trustRowKey(project, truster), row))
	})
}

// Learn records which option turned out right, once, and moves every voter's
// trust toward those who chose it. From even odds, a weight follows
// (right + 1) / (outcomes + 2), so that a few outcomes move it little.
func (ts Tickets) Learn(ctx context.Context, who Actor, id, outcome string) (Ticket, error) {
	return ts.change(ctx, who, "learnt", id, func(e *edition) error { return e.learn(ctx, outcome) })
}

func (e *edition) learn(ctx context.Context, outcome string) error {
	if err := e.checkOption(outcome); err != nil {
		return err
	}
	if e.Outcome != "" {
		return refused("the outcome of %s was already learnt: %s", e.ID, e.Outcome).try("`jos trust` sets a weight directly")
	}
	for _, truster := range e.Votes {
		key := trustRowKey(e.Project, truster.Seat)
		row, err := rowOrEmpty(get[trustRow](ctx, e.tx, key))
		for _, vote := range e.Votes {
			right, t := 0.0, row.of(vote.Seat)
			if vote.For == outcome {
				right = 1
			}
			t.Outcomes++
			t.Weight += (right - t.Weight) / float64(t.Outcomes+2)
			row[vote.Seat] = t
		}
		if err := cmp.Or(err, put(e.tx, key, row)); err != nil {
			return err
		}
	}
	e.Outcome = outcome
	return e.record("learnt", text{Short: outcome + " was right"})
}

// trustAmong is the matrix of a ticket's voters, in the order of its votes.
func (ts Tickets) trustAmong(ctx context.Context, ticket Ticket) ([][]float64, error) {
	matrix := make([][]float64, len(ticket.Votes))
	for i, truster := range ticket.Votes {
		row, err := rowOrEmpty(peek[trustRow](ctx, ts.db.store, trustRowKey(ticket.Project, truster.Seat)))
		if err != nil {
			return nil, err
		}
		for _, trusted := range ticket.Votes {
			matrix[i] = append(matrix[i], row.of(trusted.Seat).Weight)
		}
	}
	return matrix, nil
}
