package cli_test

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestASecretFileThatIsEmptyIsNamedInTheLog(t *testing.T) {
	t.Parallel()
	secret := WriteFile(t, "a secret")
	s := newSite(t, "franz", fmt.Sprintf("handler: {type: webhook, url: %s, secret: '${file:%s}'}", NewDestination(t).URL, secret))
	running, logged := s.background("run")
	logged.Await(t, "started")
	Must(t, os.WriteFile(secret, nil, 0o600))
	s.ProduceValues(s.topic, 0, requests("R", 3)...)
	logged.Await(t, "the request was not sent: secret: "+secret+" is empty")
	Must(t, running.Stop())
}
