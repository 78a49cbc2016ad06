package mcp

import (
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnAgentsMemoryCountsOnceAccepted(t *testing.T) {
	d := newDesk(t)
	c := d.serveAll()
	id := d.member(c.does("jos_remember", `{"text": "The site builds only with Node 22"}`, `"status":"proposed"`), "id")
	c.does("jos_search", `{"query": "building"}`, `"items":[]`)
	d.jos("accept "+id, 0)
	c.does("jos_search", `{"query": "building"}`, "Node 22")
	c.does("jos_island", `{"task": "build the site with node"}`, "Node 22")
	c.does("jos_graded", `{"memory": "`+id+`"}`, `"due"`)
	c.does("jos_due", `{}`, `"items":[]`)
	gate := d.member(c.does("jos_prefer", `{"text": "Rebase"}`, `"kind":"preference"`), "gate")
	c.does("jos_request_approval", `{"gate": "`+gate+`", "wait_seconds": 0}`, `"status":"waiting"`)

	ticket := `"ticket": "` + d.member(c.does("jos_file", `{"title": "Build the site with Node"}`), "id") + `"`
	c.does("jos_sitting", `{`+ticket+`}`, "Node 22")
	c.refuses("jos_finish", `{`+ticket+`, "lesson": " "}`)
	c.does("jos_finish", `{`+ticket+`, "lesson": "Clear the cache first"}`, `"status":"finished"`, `"status":"proposed"`)
	c.does("jos_memories", `{"all": true}`, "Clear the cache first", "Rebase")
}

func TestCardsAreResourcesAndInTheBriefing(t *testing.T) {
	d := newDesk(t)
	d.write("../.jos/cards/USER.md", "Call me Ada.\n")
	c := d.serveAll()
	c.does("jos_cards", `{}`, "Call me Ada.")
	c.does("jos_start", `{}`, "Call me Ada.")
	for card, want := range map[string]string{"USER.md": "Call me Ada.", "MEMORY.md": "has not written"} {
		result, err := c.ReadResource(d.context(), &sdk.ReadResourceParams{URI: "jos://cards/" + card})
		d.must(err)
		d.has(result.Contents[0].Text, want)
	}
}
