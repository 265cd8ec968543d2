package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/chaos/internal/wiretap"
	"github.com/onceward/onceward/internal/base/loop"
)

// Kafka is a cluster with every partition on every broker. One of three can lose a broker at a time.
type Kafka struct {
	// Direct has the brokers' addresses that no fault on the network touches.
	Direct  []string
	proxies []string
	admin   *kadm.Client

	mu      sync.Mutex
	brokers []*broker
}

func newKafka(ctx context.Context, dir string, size int, network *wiretap.Network) (*Kafka, error) {
	k := &Kafka{}
	var voters []string
	for id := 1; id <= size; id++ {
		name := fmt.Sprintf("broker-%d", id)
		b := &broker{
			ID: id, Replicas: size, Majority: size/2 + 1, Dir: filepath.Join(dir, name),
			Tapped: loopback(freePort(ctx)), Direct: loopback(freePort(ctx)), Controller: loopback(freePort(ctx)),
		}
		var err error
		if b.Proxy, err = network.Proxy(name, b.Tapped); err != nil {
			return nil, err
		}
		k.brokers, k.Direct, k.proxies = append(k.brokers, b), append(k.Direct, b.Direct), append(k.proxies, b.Proxy)
		voters = append(voters, fmt.Sprintf("%d@%s", id, b.Controller))
	}
	for _, b := range k.brokers {
		b.Voters = strings.Join(voters, ",")
	}
	var err error
	k.admin, err = kadm.NewOptClient(kgo.SeedBrokers(k.Direct...), kgo.MetadataMinAge(100*time.Millisecond))
	return k, err
}

// create starts the brokers and makes the topics. source is the root of the repository.
func (k *Kafka) create(ctx context.Context, source string) error {
	fetch := exec.CommandContext(ctx, filepath.Join(source, "scripts", "kafka-jars"))
	fetch.Stderr = os.Stderr
	jars, err := fetch.Output()
	if err != nil {
		return fmt.Errorf("fetching Apache Kafka, which needs Maven: %w", err)
	}
	var all errgroup.Group
	for _, b := range k.brokers {
		b.jars = strings.TrimSpace(string(jars))
		all.Go(func() error { return b.create(ctx) })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	for _, topic := range Streams {
		if err := Await(ctx, "Kafka", func(ctx context.Context) error {
			if _, err := k.admin.CreateTopic(ctx, partitions[topic], int16(len(k.brokers)), nil, topic); !errors.Is(err, kerr.TopicAlreadyExists) {
				return err
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return Await(ctx, "Kafka", k.inSync)
}

// KillBroker sends SIGKILL to the nth broker, counted round from 0, and returns once it is back in sync.
func (k *Kafka) KillBroker(ctx context.Context, n int, down time.Duration) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	b := k.brokers[n%len(k.brokers)]
	b.kill()
	loop.Sleep(ctx, down)
	if err := b.start(ctx); err != nil {
		return err
	}
	return Await(ctx, "Kafka", k.inSync)
}

// inSync fails unless every broker answers, and has every partition's records.
func (k *Kafka) inSync(ctx context.Context) error {
	versions, err := k.admin.ApiVersions(ctx)
	if err != nil {
		return err
	}
	for _, answer := range versions {
		if answer.Err != nil {
			return answer.Err
		}
	}
	cluster, err := k.admin.Metadata(ctx)
	if err != nil {
		return err
	}
	for _, topic := range Streams {
		if len(cluster.Topics[topic].Partitions) != int(partitions[topic]) {
			return fmt.Errorf("topic %s is not listed", topic)
		}
	}
	cluster.Topics.EachPartition(func(p kadm.PartitionDetail) {
		if len(p.ISR) < len(k.brokers) {
			err = fmt.Errorf("topic %s, partition %d, has only the replicas %v in sync", p.Topic, p.Partition, p.ISR)
		}
	})
	return err
}

// Records returns how many records the topics hold.
func (k *Kafka) Records(ctx context.Context) (n int64, err error) {
	ends, err := k.admin.ListEndOffsets(ctx, Streams...)
	ends.Each(func(end kadm.ListedOffset) { n += end.Offset })
	return n, errors.Join(err, ends.Error())
}

// Empty deletes all of a topic's records, as its retention would.
func (k *Kafka) Empty(ctx context.Context, topic string) error {
	ends, err := k.admin.ListEndOffsets(ctx, topic)
	if err = errors.Join(err, ends.Error()); err != nil {
		return err
	}
	deleted, err := k.admin.DeleteRecords(ctx, ends.Offsets())
	return errors.Join(err, deleted.Error())
}

// Expire gives a topic a retention of a second. The brokers do not look at that, so its records stay.
func (k *Kafka) Expire(ctx context.Context, topic string) error {
	altered, err := k.admin.AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: "retention.ms", Value: new("1000")}}, topic)
	if err != nil {
		return err
	}
	return altered[0].Err
}

func (k *Kafka) stop() {
	k.admin.Close()
	for _, b := range k.brokers {
		b.kill()
	}
}
