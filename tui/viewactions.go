package tui

import "github.com/jos-workstation/jos/tui/internal/action"

func (m *model) viewActions() []action.Action { return nil }
