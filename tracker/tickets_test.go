package tracker

import (
	"context"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// office is a tracker on a real store, with a clock that the test moves.
type office struct {
	*testing.T
	*Tracker
	skipped atomic.Int64
}

func newOffice(t *testing.T, s store.Store) *office {
	o := &office{T: t}
	o.Tracker = on(s, func() time.Time { return time.Now().Add(time.Duration(o.skipped.Load())) })
	return o
}

func agent(name string) Actor { return Actor{Seat: name, Tree: "/" + name} }
func ann() Actor              { return Actor{Seat: "ann", Tree: "/ann", Person: true} }

func (o *office) must(ticket Ticket, err error) Ticket {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
	return ticket
}

func (o *office) refuses(words string) func(Ticket, error) {
	return func(_ Ticket, err error) {
		o.Helper()
		if !isRefusal(err) || !strings.Contains(err.Error(), words) {
			o.Fatalf("got %v, want a refusal with %q", err, words)
		}
	}
}

func (o *office) file(title string, options ...string) string {
	o.Helper()
	return o.must(o.Tickets.File(o.Context(), ann(), "p", Changes{Title: &title, Options: options})).ID
}

func TestARepeatedIDLeavesTheOldTicket(t *testing.T) {
	o := newOffice(t, openStore(t))
	o.Tickets.suffix = func(length int) string { return strings.Repeat("a", length) }
	first, second := o.file("first"), o.file("second")
	if title := o.must(o.Tickets.Get(t.Context(), first)).Title; first == second || title != "first" {
		t.Errorf("%s and %s; the first is now %q", first, second, title)
	}
	if id, err := o.Tickets.Resolve(t.Context(), "p", first); id != first {
		t.Errorf("an exact id gave %q, %v", id, err)
	}
}

func TestTwoSeatsCannotCloseARingTogether(t *testing.T) {
	o := newOffice(t, openStore(t))
	for range 20 {
		ids := []string{o.file("a"), o.file("b"), o.file("c")}
		var racers sync.WaitGroup
		var linked atomic.Int32
		for i, id := range ids {
			racers.Go(func() {
				if _, err := o.Tickets.Edit(t.Context(), agent(id), id, Changes{AddNeeds: []string{ids[(i+1)%3]}}); err == nil {
					linked.Add(1)
				}
			})
		}
		if racers.Wait(); linked.Load() != 2 {
			t.Fatalf("%d of 3 links were made", linked.Load())
		}
	}
}

func TestOnlyAnIdleAgentsClaimLapses(t *testing.T) {
	o, ctx := newOffice(t, openStore(t)), t.Context()
	kept, leased := o.file("kept"), o.file("leased")
	o.must(o.Tickets.Claim(ctx, ann(), kept))
	o.must(o.Tickets.Claim(ctx, agent("bot"), leased))
	for _, act := range []func() error{
		func() error { _, err := o.Tickets.Note(ctx, agent("bot"), kept, "elsewhere"); return err },
		func() error { return o.Seats.Renew(ctx, agent("bot")) },
		func() error { _, err := o.Tickets.Sit(ctx, agent("bot"), leased); return err },
		func() error { return nil },
	} {
		o.skipped.Add(int64(Lease * 2 / 3))
		o.refuses("held by bot")(o.Tickets.Claim(ctx, agent("other"), leased))
		o.must(Ticket{}, act())
	}

	o.skipped.Add(int64(Lease))
	if next := o.must(o.Tickets.ClaimNext(ctx, agent("other"), "p", Filter{})); next.ID != leased {
		t.Fatalf("took %s", next.Title)
	}
	o.refuses("held by ann")(o.Tickets.Claim(ctx, agent("other"), kept))
	o.refuses("held by other")(o.Tickets.Finish(ctx, agent("bot"), leased, "", nil))
	if events, err := o.Tickets.Timeline(ctx, leased); err != nil || !strings.Contains(events[len(events)-1].Text, "took over from bot") {
		t.Errorf("%v, %v", events, err)
	}
}

// deafStore applies each commit, and loses the reply.
type deafStore struct {
	store.Store
}

func (s *deafStore) Commit(ctx context.Context, reads []store.Read, writes []store.Write) (uint64, error) {
	revision, err := s.Store.Commit(ctx, reads, writes)
	if err == nil {
		return 0, store.ErrUnknownOutcome
	}
	return revision, err
}

func TestALostReplyGivesTheTicketThatWasCommitted(t *testing.T) {
	o := newOffice(t, &deafStore{Store: openStore(t)})
	first := o.file("first")
	o.file("second")
	claimed := o.must(o.Tickets.ClaimNext(t.Context(), agent("bot"), "p", Filter{}))
	all, err := o.Tickets.List(t.Context(), "p", Filter{}, 0)
	if err != nil || len(all) != 2 || claimed.ID != first || all[0].Claim == nil || all[1].Claim != nil {
		t.Errorf("claimed %s, want %s, of %+v, %v", claimed.ID, first, all, err)
	}
}

func TestTextsAtTheirLimits(t *testing.T) {
	o, ctx := newOffice(t, openStore(t)), t.Context()
	id := o.file(strings.Repeat("界", 1000))
	o.refuses("1001 characters")(o.Tickets.Edit(ctx, agent("bot"), id, Changes{Title: new(strings.Repeat("界", 1001))}))
	note := strings.Repeat("界\x1b\x00", longestText/5) + "!"
	o.must(o.Tickets.Note(ctx, agent("bot"), id, note))
	o.refuses("1 MiB")(o.Tickets.Note(ctx, agent("bot"), id, note+"!"))
	if events, err := o.Tickets.Timeline(ctx, id); err != nil || len(events) != 2 || events[1].Text != note {
		t.Errorf("the note did not come back whole: %d events, %v", len(events), err)
	}
}

func TestConsensusAgainstCasesSolvedOnPaper(t *testing.T) {
	type row struct {
		truster, trusted string
		weight           float64
	}
	deferring := []row{{"a", "a", 0}, {"b", "a", 0}, {"b", "b", 1}}
	for name, c := range map[string]struct {
		votes  string
		rows   []row
		s      float64
		keep   float64
		result string
	}{
		// With equal rows everyone hears the mean, which therefore does not move.
		"equal weights": {"kkd", nil, 0.5, 2.0 / 3, "keep"},
		"a tie":         {"kd", nil, 0.5, 0.5, "a tie between keep and drop"},
		// b hears only b and stays at 0; a = 0.5·1 + 0.5·0.
		"a defers to b": {"kd", deferring, 0.5, 0.25, "drop"},
		"plain votes":   {"kd", deferring, 0, 0.5, "a tie between keep and drop"},
		// a = 0.5 + 0.5(0.2a + 0.8b) and b = 0.5(0.5a + 0.5b), so b = a/3 and a = 15/23.
		"a leans on b": {"kd", []row{{"a", "a", 0.2}, {"a", "b", 0.8}}, 0.5, 10.0 / 23, "drop"},
		"a swap":       {"kd", []row{{"a", "a", 0}, {"b", "b", 0}}, 1, 0.5, "opinions go round in a cycle"},
		"one of two":   {"k", nil, 0.5, 1, "no quorum: 1 of 2 seats voted, and it takes 2"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, openStore(t))
			id := o.file("fuse", "keep", "drop")
			for i, vote := range c.votes {
				o.must(o.Tickets.Vote(t.Context(), agent(string(rune('a'+i))), id, map[rune]string{'k': "keep", 'd': "drop"}[vote], nil))
			}
			for _, r := range c.rows {
				o.must(Ticket{}, o.Seats.Trust(t.Context(), ann(), "p", r.truster, r.trusted, r.weight, ""))
			}
			got, err := o.Tickets.Consensus(t.Context(), id, c.s)
			if err != nil || math.Abs(got.Shares["keep"]-c.keep) > 1e-8 || got.Winner+got.Reason != c.result || got.Settled != (got.Winner != "") {
				t.Errorf("%+v, %v; want %v and %q", got, err, c.keep, c.result)
			}
		})
	}
}

func TestIdleSeatsLeaveTheQuorum(t *testing.T) {
	o := newOffice(t, openStore(t))
	id := o.file("fuse", "keep", "drop")
	o.skipped.Add(int64(activeFor + time.Hour))
	o.must(o.Tickets.Vote(t.Context(), agent("bot"), id, "keep", nil))
	if got, err := o.Tickets.Consensus(t.Context(), id, 0.5); err != nil || !got.Settled || got.Quorum != 1 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestATicketThatMovedOnIsNotClosedAsShown(t *testing.T) {
	o, ctx := newOffice(t, openStore(t)), t.Context()
	id := o.file("t")
	shown := o.must(o.Tickets.Note(ctx, agent("bot"), id, "a note moves nothing"))
	o.must(o.Tickets.Claim(ctx, agent("bot"), id))
	o.refuses("changed meanwhile")(o.Tickets.AsShown(&shown).Close(ctx, ann(), id, ""))
	o.must(o.Tickets.Release(ctx, agent("bot"), id, false))
	o.must(o.Tickets.AsShown(&shown).Close(ctx, ann(), id, ""))
}
