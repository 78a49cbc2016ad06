package tracker

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func ids(tickets []Ticket) (list []string) {
	for _, t := range tickets {
		list = append(list, t.ID)
	}
	return list
}

// wantReadyAsJudged holds the ready list against the rule, applied to every ticket.
func (o *office) wantReadyAsJudged() []Ticket {
	o.Helper()
	listed, err := o.Tickets.Ready(o.Context(), "p", Filter{}, 0)
	o.must(Ticket{}, err)
	all, err := o.Tickets.List(o.Context(), "p", Filter{}, 0)
	o.must(Ticket{}, err)
	view := o.Tickets.db.view()
	judged := slices.DeleteFunc(all, func(t Ticket) bool {
		ready, err := view.ready(o.Context(), t)
		o.must(t, err)
		return !ready
	})
	if !slices.Equal(ids(listed), ids(judged)) {
		o.Fatalf("listed %v, want %v", ids(listed), ids(judged))
	}
	return listed
}

func TestTheReadyListFollowsRandomChanges(t *testing.T) {
	o, ctx, random := newOffice(t, openStore(t)), t.Context(), rand.New(rand.NewPCG(4, 4))
	var all []string
	for range 8 {
		all = append(all, o.file("t"))
	}
	for range 500 {
		id, other, ts, who := all[random.IntN(len(all))], []string{all[random.IntN(len(all))]}, o.Tickets, ann()
		edit := func(c Changes) func() (Ticket, error) {
			return func() (Ticket, error) { return ts.Edit(ctx, who, id, c) }
		}
		changes := []func() (Ticket, error){
			edit(Changes{AddNeeds: other}), edit(Changes{DropNeeds: other}), edit(Changes{DropNeeds: all}), edit(Changes{Priority: new(random.IntN(5))}),
			edit(Changes{AddLabels: []string{onHold}}), edit(Changes{DropLabels: []string{onHold}}), edit(Changes{DropLabels: []string{onHold}}),
			func() (Ticket, error) { return ts.Claim(ctx, agent(other[0]), id) },
			func() (Ticket, error) { return ts.ClaimNext(ctx, who, "p", Filter{}) },
			func() (Ticket, error) { return ts.Release(ctx, who, id, true) },
			func() (Ticket, error) { return ts.Finish(ctx, who, id, "", nil) },
			func() (Ticket, error) { return ts.Close(ctx, who, id, "") },
			func() (Ticket, error) { return ts.Reopen(ctx, who, id, "") },
			func() (Ticket, error) { return ts.Reopen(ctx, who, other[0], "") },
			func() (Ticket, error) { o.skipped.Add(int64(Lease * 2 / 3)); return Ticket{}, nil },
		}
		if _, err := changes[random.IntN(len(changes))](); err != nil && !isRefusal(err) {
			t.Fatal(err)
		}
		o.wantReadyAsJudged()
	}
}

func TestAReaderFreesWhatACrashedCloserLeftBlocked(t *testing.T) {
	const dependants = 3000 // more than one commit holds
	failing := &failingStore{Store: openStore(t), left: dependants}
	o := newOffice(t, failing)
	var lines strings.Builder
	for i := range dependants {
		fmt.Fprintf(&lines, `{"id":"p-%d","title":"t","dependencies":[{"depends_on_id":"base"}]}`+"\n", i)
	}
	o.must(Ticket{}, o.importing(lines.String()+`{"id":"base","title":"t"}`))
	failing.left = 2
	o.must(o.Tickets.Close(t.Context(), ann(), "base", ""))
	if failing.left >= 0 {
		t.Fatal("the closer was not cut off")
	}
	if failing.left = dependants; len(o.wantReadyAsJudged()) != dependants {
		t.Error("not all are ready")
	}
	if o.must(o.Tickets.Reopen(t.Context(), ann(), "base", "")); len(o.wantReadyAsJudged()) != 1 {
		t.Error("reopening did not block them again")
	}
}
