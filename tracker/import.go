package tracker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

const (
	// batchBytes is half of what a commit may hold, as the sizes of records are only estimated.
	batchBytes = store.MaxCommitBytes / 2
	// mostEscaped is how many bytes of JSON one of text can take.
	mostEscaped = 6
	// recordBytes is about what a record takes besides its texts.
	recordBytes = 400
)

// Imported is what an import came to.
type Imported struct {
	// Of the tickets, Unchanged were here already, as new as in the file or newer.
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Skipped counts the lines that hold nothing for jos.
	Skipped  int      `json:"skipped"`
	Projects []string `json:"projects"`
	// Dropped is the links that lead to no ticket, or that would close a cycle.
	Dropped []string `json:"dropped_links"`
}

// Import stores an archive's records. Of two records of one ticket the later
// wins, and their timelines are joined; any other record that is here stays.
//
// Nothing is written unless all can be. It takes several commits, each of which
// leaves the store sound, so an import that was cut off is simply run again.
func (t *Tracker) Import(ctx context.Context, who Actor, a *Archive) (Imported, error) {
	result, projects := Imported{Skipped: a.skipped}, map[string]bool{}
	graph := &linkGraph{store: t.db.store, tickets: map[string]*Ticket{}, arriving: map[string]*dossier{}}
	var changed []*dossier
	dossiers := a.dossiers()
	if err := graph.preload(ctx, dossiers); err != nil {
		return result, err
	}
	for _, d := range dossiers {
		stored := graph.tickets[d.ID]
		if err := d.meet(stored, a.handedOver, t.db.clock()); err != nil {
			return result, err
		}
		unknown, err := d.unknownEvents(ctx, t.db, stored)
		if err != nil {
			return result, err
		}
		switch projects[d.Project] = true; {
		case stored == nil:
			result.Added, d.absent = result.Added+1, true
		case d.supersedes(stored) || len(unknown) > 0:
			result.Updated++
		default:
			result.Unchanged++
			continue
		}
		if changed = append(changed, d); d.supersedes(stored) {
			graph.tickets[d.ID], graph.arriving[d.ID] = &d.Ticket, d
		}
	}
	ordered, err := graph.order(ctx, changed)
	if err != nil {
		return result, err
	}
	result.Projects, result.Dropped = slices.Sorted(maps.Keys(projects)), graph.dropped
	batch := importBatch{db: t.db, who: who}
	for _, d := range ordered {
		if err := batch.addTicket(ctx, d); err != nil {
			return result, err
		}
	}
	for _, other := range a.others {
		if err := batch.add(ctx, other); err != nil {
			return result, err
		}
	}
	return result, batch.commit(ctx)
}

// meet fills in what the file left open, and refuses an id that is another ticket's here.
func (d *dossier) meet(stored *Ticket, handedOver bool, now time.Time) error {
	if handedOver {
		d.Claim = nil
	}
	if stored != nil {
		switch {
		case !d.Filed.IsZero() && d.Filed.Sub(stored.Filed).Abs() > time.Second: // other trackers round their times
			return atLine(d.line, invalid("%s is already the id of another ticket here, %.60q", d.ID, stored.Title).try("give one of them another id in the file"))
		case d.Project != stored.Project && !handedOver:
			return atLine(d.line, invalid("%s is already a ticket of the project %s", d.ID, stored.Project).try("import it there, with -p %s", stored.Project))
		case handedOver && d.Status == StatusOpen:
			d.Claim = stored.Claim
		}
		d.Project, now = stored.Project, stored.Filed
	}
	d.Filed = cmp.Or(d.Filed, now)
	if d.Updated = cmp.Or(d.Updated, d.Filed); d.Status == StatusClosed {
		d.Closed = cmp.Or(d.Closed, d.Updated)
	}
	if d.Claim != nil {
		d.Claim.Since = cmp.Or(d.Claim.Since, d.Updated)
	}
	for i := range d.timeline {
		d.timeline[i].At = cmp.Or(d.timeline[i].At, d.Filed)
	}
	return nil
}

func (d *dossier) supersedes(stored *Ticket) bool {
	return stored == nil || d.Updated.After(stored.Updated)
}

// unknownEvents is those of the dossier that the stored timeline lacks.
func (d *dossier) unknownEvents(ctx context.Context, db database, stored *Ticket) (unknown []storedEvent, err error) {
	sameness := func(e storedEvent) storedEvent {
		e.At = e.At.UTC()
		return e
	}
	known := map[storedEvent]int{}
	if stored != nil {
		err = walk(ctx, db.store, timelineKey+d.ID+"/", 0, func(e storedEvent) (bool, error) {
			known[sameness(e)]++
			return false, nil
		})
	}
	for _, event := range d.timeline {
		e := storedEvent{event, textOf(event.Text)}
		e.Text = ""
		if known[sameness(e)]--; known[sameness(e)] < 0 {
			unknown = append(unknown, e)
		}
	}
	return unknown, err
}

// merge stores the dossier, as far as it is news.
func (d *dossier) merge(ctx context.Context, db database, tx *transaction) error {
	var stored *Ticket
	var err error
	if d.absent { // which the commit checks; should it fail, the next attempt reads
		d.absent, tx.reads = false, append(tx.reads, store.Read{Key: ticketKey + d.ID})
	} else if stored, err = get[Ticket](ctx, tx, ticketKey+d.ID); err != nil {
		return err
	}
	unknown, err := d.unknownEvents(ctx, db, stored)
	e := &edition{Ticket: new(d.Ticket), before: stored, tx: tx}
	if e.Events = 0; stored != nil {
		e.Events = stored.Events
	}
	switch {
	case !d.supersedes(stored):
		e.Ticket = new(*stored)
	case d.body != "":
		err = cmp.Or(err, put(tx, bodyKey+d.ID, textOf(d.body)))
	case stored != nil:
		tx.delete(bodyKey + d.ID)
	}
	for _, event := range unknown {
		err = cmp.Or(err, e.append(event))
	}
	return cmp.Or(err, e.write(ctx))
}

// importBatch gathers records until they fill a commit.
type importBatch struct {
	db       database
	who      Actor
	arrivals []arrival
	size     int
}

// addTicket adds a dossier's deeds and then the rest, in several parts if its timeline is long.
func (b *importBatch) addTicket(ctx context.Context, d *dossier) error {
	for _, deed := range d.deeds {
		keep := func(_ context.Context, tx *transaction) error { return put(tx, deedKey+d.ID+"/"+deed.Run, deed) }
		if err := b.add(ctx, arrival{size: largestRecord, store: keep}); err != nil {
			return err
		}
	}
	stored := func(content string) int { return recordBytes + mostEscaped*min(len(content), longestShort) }
	for told := 0; ; {
		size := 4*stored(d.Title) + stored(d.body) + longestID*(len(d.Needs)+len(d.Labels)+len(d.Options)+len(d.Votes))
		for events := 0; told < len(d.timeline) && events < batchBytes/8; told++ {
			if _, err := b.db.stage(ctx, "note", d.timeline[told].Text); err != nil {
				return err
			}
			events += 2 * stored(d.timeline[told].Text)
			size += 2 * stored(d.timeline[told].Text)
		}
		part := *d
		part.timeline, d.absent = d.timeline[:told], false
		err := b.add(ctx, arrival{size: size, text: d.body, store: func(ctx context.Context, tx *transaction) error { return part.merge(ctx, b.db, tx) }})
		if err != nil || told == len(d.timeline) {
			return err
		}
		if err := b.commit(ctx); err != nil { // the next part must find this one stored
			return err
		}
	}
}

func (b *importBatch) add(ctx context.Context, next arrival) error {
	if _, err := b.db.stage(ctx, "text", next.text); err != nil {
		return err
	}
	if b.size+next.size > batchBytes {
		if err := b.commit(ctx); err != nil {
			return err
		}
	}
	b.arrivals, b.size = append(b.arrivals, next), b.size+max(next.size, recordBytes)
	return nil
}

func (b *importBatch) commit(ctx context.Context) error {
	arrivals := b.arrivals
	b.arrivals, b.size = nil, 0
	err := b.db.change(ctx, event{Seat: b.who.Seat, What: "imported"}, func(tx *transaction) error {
		for _, each := range arrivals {
			if err := each.store(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return b.db.settle(ctx)
}
