// Package http1 makes the transport through which Onceward's own HTTP requests go.
package http1

import (
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

// Transport speaks only HTTP/1.1, since HTTP/2 has re-sends of its own. settings may be nil, and is not changed.
func Transport(settings *tls.Config) *http.Transport {
	if settings != nil {
		// Any other transport that shares them adds h2, which a server would choose and then expect.
		settings = settings.Clone()
		settings.NextProtos = nil
	}
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: settings, Protocols: &protocols,
		// A dial and a handshake outlive the request that began them, so they need deadlines of their own.
		DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext, TLSHandshakeTimeout: 10 * time.Second,
	}
}
