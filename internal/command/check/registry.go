package check

import (
	"context"
	"crypto/tls"
	"errors"
	"time"

	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/retry"
)

// Registry is a schema registry that can be asked whether it answers.
type Registry interface{ Ping(context.Context) error }

func (c *checker) checkRegistry(ctx context.Context) {
	about := c.about(registry, "schema_registry")
	switch {
	case c.survey.Faulty["schema_registry"]:
		about.add(NotChecked, mendAbove, "the schema registry")
		return
	case c.registry == nil:
		return
	}
	checkCertificate(c.about(setting, "schema_registry", "tls", "cert_file"), c.registryTLS)
	if c.Offline {
		about.add(NotChecked, mendOffline, "the schema registry")
		return
	}
	switch err := c.registry.Ping(ctx); {
	case err == nil:
	case isUntrusted(err), retry.Classify(err).Class == retry.ClassPersistent:
		about.add(Error, "correct the settings under schema_registry", "the schema registry cannot be used: %v", err)
	default:
		about.add(Failed, mendServer, "cannot reach the schema registry: %v", err)
	}
}

// openRegistry keeps the registry, for [checker.checkRegistry] to ask.
func (c *checker) openRegistry(r config.SchemaRegistry, secure *tls.Config) (decoders config.Decoders, err error) {
	c.registry, decoders, err = c.OpenRegistry(r, secure)
	c.registryTLS = secure
	return decoders, err
}

func isUntrusted(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}

// checkCertificate looks at the dates of a client's own certificate, if it has one.
func checkCertificate(about subject, secure *tls.Config) {
	const soon = 7 * 24 * time.Hour
	if secure == nil || secure.GetClientCertificate == nil {
		return
	}
	pair, err := secure.GetClientCertificate(nil)
	if err != nil || pair.Leaf == nil {
		about.add(Failed, "check again", "the client certificate could not be read a second time")
		return
	}
	from, until := pair.Leaf.NotBefore.UTC(), pair.Leaf.NotAfter.UTC()
	switch left := time.Until(until); {
	case time.Now().Before(from):
		about.add(Error, "renew it, or correct this machine's clock", "the client certificate is not valid until %s", from.Format(time.RFC3339))
	case left < 0:
		about.add(Error, "renew it", "the client certificate expired at %s", until.Format(time.RFC3339))
	case left < soon:
		about.add(Warning, "renew it; that needs no restart", "the client certificate expires at %s", until.Format(time.RFC3339))
	}
}
