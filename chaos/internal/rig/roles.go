package rig

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"
)

//go:embed onceward.yaml
var nodeConfig string

// role is how one process is set up. It fills in the configuration file.
type role struct {
	Name, Driver string
	// SQL and Webhooks name the consumers in the file. The service adds its Go consumers.
	SQL, Webhooks []string
	// Released has the first release's binary run it, and Forgetful gives [Refunds] a horizon of a second.
	Released, Forgetful bool
}

func current(name, driver string) role {
	r := role{Name: name, Driver: driver, SQL: []string{Refunds}, Webhooks: []string{Charges, Deposits, Payouts}}
	if driver == "franz" {
		r.SQL = append(r.SQL, Orders)
	}
	return r
}

// released has the consumers that use nothing new.
func released(name string) role {
	return role{Name: name, Driver: "franz", SQL: []string{Orders}, Webhooks: []string{Charges, Deposits}, Released: true}
}

// cast sets up every process, and starts none.
func (r *Rig) cast() (err error) {
	add := func(as role, args ...string) (n *Node) {
		if err == nil {
			n, err = r.newNode(as, args)
		}
		return n
	}
	forgetful, straggler := current("forgetful", "franz"), released("straggler")
	forgetful.Forgetful, straggler.SQL, straggler.Webhooks = true, []string{Invoices}, nil
	r.desk, r.forgetful, r.straggler = add(current(OperatorsLink, "franz")), add(forgetful), add(straggler, "consume")

	for i, driver := range []string{"franz", "franz", "watermill"} {
		r.Relays = append(r.Relays, add(current(fmt.Sprint("relay-", i+1), driver), "relay"))
		r.Consumers = append(r.Consumers, add(current(fmt.Sprint("consume-", i+1), driver), "consume"))
	}
	r.Current = append(append(r.Current, r.Relays...), r.Consumers...)
	if !r.WithRelease {
		return err
	}
	r.Released = []*Node{add(released("relay-released"), "relay"), add(released("consume-released"), "consume")}
	r.Relays, r.Consumers = append(r.Relays, r.Released[0]), append(r.Consumers, r.Released[1])
	return err
}

func (r *Rig) newNode(as role, args []string) (*Node, error) {
	proxy, err := r.Network.Proxy(as.Name, r.address.Host)
	if err != nil {
		return nil, err
	}
	path, binary := filepath.Join(r.Dir, as.Name), r.service
	if as.Released {
		binary = r.release
	}
	// The first release has no such setting, and somebody else's server never fails over.
	hold := !as.Released && r.Postgres != nil
	n := &Node{
		Name: as.Name, logPath: path + ".log", args: append([]string{binary, "--config", path + ".yaml"}, args...),
		env: []string{
			"CHAOS_NODE=" + as.Name, "CHAOS_DESTINATION=" + r.DestinationURL,
			fmt.Sprint("CHAOS_SETTLE=", DatedSettle), fmt.Sprint("CHAOS_HOLD_ON_FAILOVER=", hold),
		},
	}
	return n, render(path+".yaml", nodeConfig, struct {
		role
		Rig                          *Rig
		DatabaseURL, Brokers, Settle string
		HoldOnFailover               bool
	}{as, r, r.urlAt(proxy), strings.Join(r.Kafka.proxies, ", "), DatedSettle.String(), hold})
}
