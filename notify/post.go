package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"syscall"
	"time"

	"github.com/onceward/onceward/retry"
)

const callTimeout = 10 * time.Second

// Teams' older connector reports its failures in the body of a 200.
var connectorFailure = regexp.MustCompile(`Microsoft Teams endpoint returned HTTP error (\d{3})|Webhook message delivery failed`)

// post sends the body once. Its error is a [*retry.Failure] in our own words, since the
// network's errors name the host, and a server may repeat the URL.
func (n *Notifier) post(ctx context.Context, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	target, err := n.target()
	if err != nil {
		return retry.NotSent(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return retry.NotSent(errors.New("the webhook's URL cannot be used"))
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := n.client.Send(request)
	if err != nil {
		return &retry.Failure{Err: errors.New(whyNoReply(err)), Commit: retry.Classify(err).Commit}
	}
	if err := reply.Err(); err != nil {
		failure := retry.Classify(err)
		failure.Err = fmt.Errorf("the webhook answered %d %s%s", reply.Status, http.StatusText(reply.Status), hint(reply.Status))
		return &failure
	}
	if found := connectorFailure.FindSubmatch(reply.Body); found != nil {
		return &retry.Failure{Err: fmt.Errorf("the webhook answered %d, and said: %s", reply.Status, found[0])}
	}
	if bytes.HasPrefix(bytes.TrimSpace(reply.Body), []byte("<")) {
		return &retry.Failure{Err: errors.New("the webhook answered with a web page, such as a proxy's sign-in; check its URL")}
	}
	return nil
}

func hint(status int) string {
	switch {
	case status/100 == 3:
		return "; a redirect is not followed, so check its URL"
	case status/100 == 4 && status != http.StatusTooManyRequests:
		return "; check its URL, and that it and its channel still exist"
	}
	return ""
}

func whyNoReply(err error) string {
	_, unnamed := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("the webhook did not answer within %v", callTimeout)
	case errors.Is(err, context.Canceled):
		return "the call to the webhook was interrupted"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the webhook's host refused the connection"
	case unnamed:
		return "the name of the webhook's host cannot be resolved"
	case untrusted:
		return "the webhook's certificate is not trusted, or is for another name"
	case retry.Classify(err).NotSent:
		return "no connection to the webhook could be made"
	}
	return "the webhook's reply broke off, or was not HTTP"
}
