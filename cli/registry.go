package cli

import (
	"crypto/tls"

	"github.com/onceward/onceward/internal/command/check"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/schemaregistry"
)

func loadConfig(path string) (config.File, error) {
	file, err := config.Load(path, openRegistry)
	if err != nil {
		return file, err
	}
	return file, openNotifier(path, file.Notify)
}

func openRegistry(r config.SchemaRegistry, secure *tls.Config) (config.Decoders, error) {
	_, decoders, err := newRegistry(r, secure)
	return decoders, err
}

func newRegistry(r config.SchemaRegistry, secure *tls.Config) (check.Registry, config.Decoders, error) {
	registry, err := schemaregistry.New(schemaregistry.Config{URL: r.URL, Username: r.Username, Password: r.Password, TLS: secure, Timeout: r.Timeout})
	if err != nil {
		return nil, config.Decoders{}, err
	}
	return registry, config.Decoders{Payload: registry.Decode, Typed: registry.DecodeTyped, Key: registry.DecodeKey}, nil
}
