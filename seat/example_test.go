package seat_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
)

func Example() {
	home, _ := os.MkdirTemp("", "jos")
	dir, _ := os.Getwd()
	s, err := seat.Open(seat.Env{Environ: []string{"JOS_HOME=" + home, "JOS_SEAT=builder"}, Dir: dir, Clock: time.Now})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := s.Documents.Plan("../examples/hello.jos", kernel.PlanOptions{})
	if err != nil {
		log.Fatal(err)
	}
	held, err := s.Runs.Start(plan, seat.StartOptions{})
	if err != nil {
		log.Fatal(err)
	}
	run, _ := held.Wait()
	verified, _ := s.Runs.Verify(held.ID, "")
	fmt.Println(run.Summary().Status, "by", run.Summary().Seat, "- verifies:", verified.OK)

	_, err = s.Runs.Start(plan, seat.StartOptions{Approve: []string{"plan"}})
	fmt.Println(err)
	_, _ = s.Close(), os.RemoveAll(home)
	// Output:
	// done by builder - verifies: true
	// approving a gate is for persons, and this is the agent "builder" (`jos seat` says why)
}
