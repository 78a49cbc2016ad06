package keeper

import "github.com/jos-workstation/jos/tracker/internal/store"

func (f frame) commit(reads []store.Read, writes []store.Write) frame {
	f = f.number(uint64(len(reads)))
	for _, read := range reads {
		f = f.text(read.Key).number(read.Version)
	}
	f = f.number(uint64(len(writes)))
	for _, write := range writes {
		f = f.text(write.Key).flag(write.Delete).bytes(write.Value)
	}
	return f
}

func (m *message) commit() ([]store.Read, []store.Write) {
	reads := make([]store.Read, m.count(store.MaxCommitKeys))
	for i := range reads {
		reads[i] = store.Read{Key: m.text(), Version: m.number()}
	}
	writes := make([]store.Write, m.count(store.MaxCommitKeys))
	for i := range writes {
		writes[i] = store.Write{Key: m.text(), Delete: m.flag(), Value: m.bytes()}
	}
	return reads, writes
}

func (f frame) page(page store.Page) frame {
	f = f.number(page.Revision).flag(page.More).number(uint64(len(page.Items)))
	for _, item := range page.Items {
		f = f.text(item.Key).number(item.Version).bytes(item.Value)
	}
	return f
}

func (m *message) page() store.Page {
	const smallestItem = 4
	page := store.Page{Revision: m.number(), More: m.flag()}
	page.Items = make([]store.Item, m.count(len(m.rest)/smallestItem))
	for i := range page.Items {
		page.Items[i] = store.Item{Key: m.text(), Version: m.number(), Value: m.bytes()}
	}
	return page
}
