package tui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func (d desk) as(seat string, args ...string) *exec.Cmd {
	command := d.command(args...)
	command.Env = append(command.Env, "JOS_SEAT="+seat)
	return command
}

// output is what a command prints, which must succeed. Any goroutine may call it.
func (d desk) output(command *exec.Cmd) string {
	d.t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		d.t.Errorf("%v: %v\n%s", command.Args[1:], err, output)
	}
	return strings.TrimSpace(string(output))
}

// repository is a desk whose folder is the git repository "shop", with one commit.
func repository(t *testing.T) desk {
	t.Parallel()
	d := newDesk(t)
	d.dir = filepath.Join(d.dir, "shop")
	d.must(os.Mkdir(d.dir, 0o700))
	d.write("check.jos", uitest.Flow("check", `"test": {"run": ["sh", "cart_test.sh"], "intention": {"success_criteria": [{"exit": 0}]}}`, `"steps": ["test"]`))
	d.write("cart_test.sh", "echo the cart is empty; exit 1\n")
	for _, line := range []string{"init -q", "add .", "-c user.name=ada -c user.email=ada@example.com commit -qm Begin"} {
		git := exec.Command("git", strings.Fields(line)...)
		git.Dir, git.Env = d.dir, d.command().Env
		d.output(git)
	}
	return d
}

func TestACrowdDrainsTheQueueInPlainSight(t *testing.T) {
	const agents = 32
	d := repository(t)
	crowd := func(times int, args ...string) []string {
		var all sync.WaitGroup
		printed := make([]string, times)
		for agent := range agents {
			all.Go(func() {
				for i := agent; i < times; i += agents {
					printed[i] = d.output(d.as(fmt.Sprint("bot", agent), args...))
				}
			})
		}
		all.Wait()
		return printed
	}
	crowd(500, "file", "Sweep")
	screen := d.open("tui").press("3").expect("500 ready, 0 claimed")
	claimed := crowd(200, "claim", "--next")
	screen.expect("300 ready, 200 claimed", "claimed by bot")
	claimed = append(claimed, crowd(300, "claim", "--next")...)
	screen.expect(" 0 ready, 500 claimed").press("q").exits(0)
	if slices.Sort(claimed); len(slices.Compact(claimed)) != 500 {
		t.Error("a ticket was claimed twice")
	}
	d.jos("claim --next", 1, "nothing is ready")
}

func TestAStoppedScreenHoldsNoTicketUp(t *testing.T) {
	d := repository(t)
	d.jos("file First", 0, "shop-")
	d.jos("file Later --label on-hold", 0, "shop-")
	screen, stopped := d.open("tui").expect("1 ready"), d.open("tui").press("3").expect("Timeline")
	d.must(stopped.process.Process.Signal(syscall.SIGSTOP))
	d.jos("file Second", 0, "shop-")
	d.jos("claim --next", 0, "First")
	d.jos("ready", 0, "Second")
	screen.expect("1 ready, 1 claimed").press("q").exits(0)
}

func TestATicketFromFilingToClosing(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("No tickets yet").press("3n\r").expect("a ticket needs a title")
	screen.press("Fix the cart\t\x1b[D\t\t\tcheck.jos\r").expect("task, P1", "check.jos passes", "t claim")
	screen.press("t").expect("claimed by", "u release").press("mit was the cookie\r").expect("│ it was the cookie")
	screen.press("f").expect("check.jos did not pass", "The check failed", "the cart is empty", "Flow check.jos", "f finish")
	d.write("cart_test.sh", "true\n")
	screen.press("f").expect("finished by", "1 to close", "The check passed in run_", "o reopen")
	screen.press("X").expect("y close", "cart_test.sh +1 -1  ▲ a test", "verdict   pass").press("\rn?").expect("Keys")
	d.jos("tickets", 0, "finished")
	screen.press("qXy").expect("status    ✓ closed")
	screen.press("oa test was weakened\r").expect("status    ○ open", "1 ready").press("q").exits(0)
	d.jos("log", 0, "a test was weakened")
}

func TestVotingAndTakingAClaimAway(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("No tickets yet").press("3nPick a fuse\t\t\tkeep, drop\r").expect("no votes", "unsettled", "v vote")
	screen.press("v").expect("[not set]").press("ll\r").expect("0-1", "100% drop", "settled: drop")
	d.output(d.as("bot", "claim", "--next"))
	screen.expect("u take away").press("u").expect("from bot?", "y take it away").press("y").expect("│ took it from bot", "t claim")
	screen.press("t").expect("u release").press("u").expect("t claim").press("q").exits(0)
}

func TestQuittingCancelsACheck(t *testing.T) {
	d := repository(t)
	d.write("cart_test.sh", "exec sleep 60\n")
	d.jos("file Slow --done check.jos", 0, "")
	screen := d.open("tui").expect("1 ready").press("3f").expect("The check is running")
	screen.press("q").expect("Quit?", "is cancelled").press("y").exits(130, "quitting cancelled run_")
	d.jos("ready", 0, "Slow")
}

func TestTicketsAreThoseOfTheOpenedFolder(t *testing.T) {
	d := repository(t)
	elsewhere := desk{t, t.TempDir(), d.home}
	elsewhere.jos("file Loose", 0, "local-")
	screen := elsewhere.open("tui", d.dir).expect("No tickets yet")
	d.write("cart_test.sh", "true\n")
	id := d.output(d.command("file", "Ours", "--done", "check.jos"))
	d.jos("claim "+id, 0, "")
	screen.expect("0 ready, 1 claimed").press("3]").expect(id + " Ours").press("f").expect("finished by").press("q").exits(0)
}

func TestATitleStaysText(t *testing.T) {
	d := repository(t)
	title := "世界\x1b[2J\x1b]0;owned\a\x1b[31m" + strings.Repeat("世⚡️👩‍👩‍👧", 12)
	d.output(d.command("file", title, "--body", title))
	screen := d.open("tui").expect("1 ready").press("3").expect("Timeline", "│ 世界世", "title=jos shop", "bells=0")
	screen.press("c").expect("Copied the ticket's id").keepsItsBorders()
}

func TestARelayedGrantIsApprovedByTwoKeys(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("Nothing waits")
	_ = d.as("bot", "seat", "grant", "alice", "close=own", "--quote", "yes, let\u202e alice close", "--at", "5m", "--via", "bot").Run() // the gate is the proof
	screen.expect("bells=1", "◆ bot: grant").press("g").expect("bot asks: grant alice close=own", `yes, let\u202e alice close`)
	screen.press("ay").expect("✓ approved by").press("q").exits(0)
	d.output(d.as("alice", "close", d.output(d.as("alice", "file", "Mine"))))
}
