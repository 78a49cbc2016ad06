version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    # Imports go one way: cmd → tui, mcp → seat → tracker, kernel → sandbox. themes is a leaf.
    depguard:
      rules:
        cmd:
          files: ["${base-path}/cmd/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/tracker
        tui:
          files: ["${base-path}/tui/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/mcp
            - pkg: github.com/jos-workstation/jos/tracker
        mcp:
          files: ["${base-path}/mcp/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/tui
            - pkg: github.com/jos-workstation/jos/tracker
            - pkg: github.com/jos-workstation/jos/themes
        seat:
          files: ["${base-path}/seat/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/mcp
            - pkg: github.com/jos-workstation/jos/tui
            - pkg: github.com/jos-workstation/jos/themes
        tracker:
          files: ["${base-path}/tracker/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/mcp
            - pkg: github.com/jos-workstation/jos/tui
            - pkg: github.com/jos-workstation/jos/seat
            - pkg: github.com/jos-workstation/jos/kernel
            - pkg: github.com/jos-workstation/jos/themes
        kernel:
          files: ["${base-path}/kernel/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/mcp
            - pkg: github.com/jos-workstation/jos/tui
            - pkg: github.com/jos-workstation/jos/seat
            - pkg: github.com/jos-workstation/jos/tracker
            - pkg: github.com/jos-workstation/jos/themes
        themes:
          files: ["${base-path}/themes/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/mcp
            - pkg: github.com/jos-workstation/jos/tui
            - pkg: github.com/jos-workstation/jos/seat
            - pkg: github.com/jos-workstation/jos/tracker
            - pkg: github.com/jos-workstation/jos/kernel
        sandbox:
          files: ["${base-path}/sandbox/**"]
          deny:
            - pkg: github.com/jos-workstation/jos/cmd
            - pkg: github.com/jos-workstation/jos/mcp
            - pkg: github.com/jos-workstation/jos/tui
            - pkg: github.com/jos-workstation/jos/seat
            - pkg: github.com/jos-workstation/jos/tracker
            - pkg: github.com/jos-workstation/jos/kernel
            - pkg: github.com/jos-workstation/jos/themes
        start-up:
          deny:
            - pkg: charm.land/bubbles/v2/text
              desc: its clipboard searches the PATH at every start of jos
            - pkg: charm.land/bubbles/v2/list
              desc: its clipboard searches the PATH at every start of jos
    errcheck:
      # Where a failed close or removal could lose something, it is checked.
      exclude-functions: [(*os.File).Close, (*os.Root).Close, os.Remove, os.RemoveAll, (*github.com/fsnotify/fsnotify.Watcher).Close]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
