package main

import (
	"fmt"
	"path/filepath"
)

const hookPeer = "cc-safety-net@2.4.5"

// hooks times one logged call of each guard, on a line that passes and on one that is stopped.
func (b bench) hooks(rounds int) error {
	if output, err := b.command("npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--ignore-scripts", hookPeer).CombinedOutput(); err != nil {
		return fmt.Errorf("npm cannot install %s: %w\n%s", hookPeer, err, output)
	}
	env := []string{"HOME=" + filepath.Join(b.dir, "user")}
	for _, line := range []string{`git add -A && git commit -m "Mend the cart" && go test ./... | tail -20`, "git push --force origin main"} {
		payload := fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}}`, b.dir, line)
		jos := &subject{name: "jos hook", argv: []string{b.jos, "hook"}, env: env, stdin: payload}
		peer := &subject{name: "cc-safety-net", argv: []string{filepath.Join(b.dir, "node_modules", ".bin", "cc-safety-net"), "hook", "--claude-code"}, env: env, stdin: payload}
		if err := b.measure("One hook call for: "+line, 4*rounds, jos, peer); err != nil {
			return err
		}
		ratio := peer.median().Seconds() / jos.median().Seconds()
		fmt.Printf("  %-44s %9.2f×   must ≥ 12: %s   aim ≥ 20: %s\n", "cc-safety-net / jos hook", ratio, met(ratio >= 12), met(ratio >= 20))
	}
	return nil
}
