package config

import "github.com/onceward/onceward/inbox"

// Identity is [inbox.Identity].
type Identity struct {
	RequestID string `yaml:"request_id"`
	Revision  string `yaml:"revision"`
	Operation string `yaml:"operation"`
	Type      string `yaml:"type"`
}

func (i Identity) settings() inbox.Identity {
	return inbox.Identity{
		RequestID: inbox.Locator(i.RequestID), Revision: inbox.Locator(i.Revision),
		Operation: inbox.Locator(i.Operation), Type: inbox.Locator(i.Type),
	}
}
