package tracker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// linksKey is rewritten by every change that could close a ring of needs or
// parents, so that two which would close one together conflict.
const linksKey = "links"

// relation is one way in which tickets lead to others. Neither may form a ring.
type relation struct {
	words string
	of    func(Ticket) []string
	drop  func(t *Ticket, id string)
}

func relations() []relation {
	return []relation{
		{" needs ", func(t Ticket) []string { return t.Needs }, func(t *Ticket, id string) { t.Needs = amended(t.Needs, nil, []string{id}) }},
		{" is part of ", func(t Ticket) []string { return amended(nil, []string{t.Parent}, []string{""}) }, func(t *Ticket, _ string) { t.Parent = "" }},
	}
}

func (e *edition) refuseRings(ctx context.Context) error {
	_, err := get[string](ctx, e.tx, linksKey)
	for _, r := range relations() {
		err = cmp.Or(err, e.refuseRing(ctx, r.words, r.of))
	}
	return cmp.Or(err, put(e.tx, linksKey, e.ID))
}

func (e *edition) refuseRing(ctx context.Context, relation string, links func(Ticket) []string) error {
	reachedFrom := map[string]string{}
	for queue := []Ticket{*e.Ticket}; len(queue) > 0; queue = queue[1:] {
		for _, id := range links(queue[0]) {
			if _, seen := reachedFrom[id]; seen {
				continue
			}
			if reachedFrom[id] = queue[0].ID; id == e.ID {
				ring := []string{id}
				for at := queue[0].ID; at != e.ID; at = reachedFrom[at] {
					ring = append(ring, at)
				}
				slices.Reverse(ring)
				return invalid("that makes a cycle: %s%s%.500s", e.ID, relation, strings.Join(ring, relation)).try("drop one of those links first, with `jos edit`")
			}
			next, err := peekTicket(ctx, e.tx.store, id)
			if err != nil {
				return err
			}
			queue = append(queue, next)
		}
	}
	return nil
}

// linkGraph is the tickets as they will be after an import.
type linkGraph struct {
	store store.Store
	// tickets has nil for an id that no ticket has. Only the links of arriving ones can be dropped.
	tickets  map[string]*Ticket
	arriving map[string]*dossier
	dropped  []string
}

func (g *linkGraph) ticket(ctx context.Context, id string) (ticket *Ticket, err error) {
	if _, known := g.tickets[id]; !known {
		g.tickets[id], err = peek[Ticket](ctx, g.store, ticketKey+id)
	}
	return g.tickets[id], err
}

// preload is ticket for many dossiers in the order of their ids, in far fewer calls of the store.
func (g *linkGraph) preload(ctx context.Context, dossiers []*dossier) error {
	for after := ""; len(dossiers) > 0; {
		next := ticketKey + dossiers[0].ID
		page, err := g.store.Scan(ctx, ticketKey, max(after, next[:len(next)-1]), min(len(dossiers), 512))
		if err != nil {
			return err
		}
		found := map[string]store.Item{}
		for _, item := range page.Items {
			found[item.Key], after = item, item.Key
		}
		for ; len(dossiers) > 0 && (!page.More || ticketKey+dossiers[0].ID <= after); dossiers = dossiers[1:] {
			id := dossiers[0].ID
			if g.tickets[id], err = decode[Ticket](found[ticketKey+id]); err != nil {
				return err
			}
		}
	}
	return nil
}

// order drops the links that lead nowhere or close a ring, and puts each dossier after those that it needs.
func (g *linkGraph) order(ctx context.Context, dossiers []*dossier) ([]*dossier, error) {
	var rank map[string]int
	for _, r := range slices.Backward(relations()) {
		search := linkSearch{linkGraph: g, relation: r, rank: map[string]int{}}
		for _, d := range dossiers {
			if _, err := search.visit(ctx, d.ID); err != nil {
				return nil, err
			}
		}
		rank = search.rank
	}
	return slices.SortedFunc(slices.Values(dossiers), func(a, b *dossier) int { return cmp.Compare(rank[a.ID], rank[b.ID]) }), nil
}

// linkSearch goes depth first. A ticket's rank is 0 while it is on the path, and then says when it was left.
type linkSearch struct {
	*linkGraph
	relation relation
	rank     map[string]int
	left     int
}

// visit reports a fault for which the link that led here must go.
func (s *linkSearch) visit(ctx context.Context, id string) (fault string, err error) {
	ticket, err := s.ticket(ctx, id)
	switch rank, seen := s.rank[id]; {
	case ticket == nil:
		return "which is neither in the file nor here", err
	case seen && rank == 0:
		return "which would make a cycle", nil
	case seen:
		return "", nil
	}
	s.rank[id] = 0
	for _, next := range s.relation.of(*ticket) {
		switch fault, err := s.visit(ctx, next); {
		case err != nil:
			return "", err
		case fault != "" && s.arriving[id] == nil:
			delete(s.rank, id) // a stored link stays, so one nearer the start goes
			return fault, nil
		case fault != "":
			s.relation.drop(ticket, next)
			s.dropped = append(s.dropped, fmt.Sprintf("%s%s%s, %s", id, s.relation.words, next, fault))
			s.arriving[id].remark(strings.TrimSpace(s.relation.words) + " " + next + ", " + fault)
		}
	}
	s.left++
	s.rank[id] = s.left
	return "", nil
}

// remark keeps in the body a link that was dropped.
func (d *dossier) remark(link string) {
	if d.origin == fromHandover {
		return // it may go back to where the link holds
	}
	if body := strings.TrimLeft(d.body+"\n\nIt also "+link+".", "\n"); len(body) <= longestText {
		d.body = body
	}
}
