package servers

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Kafka is one KRaft node.
type Kafka struct {
	Address, Version string
	Admin            *kadm.Client
	process          *jvm
}

// StartKafka runs the jars that pom lists, with their data under dir. It does not use
// scripts/with-kafka, whose broker gives up the optimizing compiler in order to start sooner:
// that would cost most to the peers that send a request for each event.
func StartKafka(ctx context.Context, dir, pom string) (*Kafka, error) {
	jars, err := classPath(ctx, pom)
	if err != nil {
		return nil, err
	}
	addresses, err := freeAddresses(2)
	if err != nil {
		return nil, err
	}
	broker, controller, properties := addresses[0], addresses[1], filepath.Join(dir, "kafka.properties")
	if err := writeProperties(properties,
		"process.roles=broker,controller", "node.id=1", "log.dirs="+filepath.Join(dir, "kafka"),
		"listeners=PLAINTEXT://"+broker+",CONTROLLER://"+controller,
		"controller.listener.names=CONTROLLER", "controller.quorum.voters=1@"+controller,
		"offsets.topic.replication.factor=1", "offsets.topic.num.partitions=1",
		"group.initial.rebalance.delay.ms=0", "auto.create.topics.enable=false", "log.segment.delete.delay.ms=1000",
	); err != nil {
		return nil, err
	}
	format := exec.CommandContext(ctx, "java", "-XX:TieredStopAtLevel=1", "-cp", jars,
		"kafka.tools.StorageTool", "format", "-t", "b25jZXdhcmQtYmVuY2gtMQ", "-c", properties)
	if said, err := format.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("formatting Kafka's storage: %w: %s", err, said)
	}

	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.MetadataMinAge(10*time.Millisecond))
	if err != nil {
		return nil, err
	}
	k := &Kafka{Address: broker, Version: versionOf(jars, "kafka-clients"), Admin: kadm.NewClient(client)}
	k.process, err = startJava(ctx, filepath.Join(dir, "kafka.log"), func() error { return client.Ping(ctx) },
		"-cp", jars, "kafka.Kafka", properties)
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("starting Kafka: %w", err)
	}
	return k, nil
}

// WarmUp has the broker compile its code for small requests, which a peer that sends one for each event needs most.
func (k *Kafka) WarmUp(ctx context.Context) error {
	const topic, requests = "warm_up", 16_000
	if _, err := k.Admin.CreateTopic(ctx, 1, 1, nil, topic); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address), kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(topic),
		kgo.ProducerLinger(0), kgo.MetadataMinAge(10*time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for range requests {
		if err := errors.Join(client.ProduceSync(ctx, kgo.StringRecord(topic)).FirstErr(), client.PollFetches(ctx).Err()); err != nil {
			return fmt.Errorf("warming up Kafka: %w", err)
		}
	}
	return nil
}

// Stop returns once the broker is gone.
func (k *Kafka) Stop() {
	k.Admin.Close()
	k.process.Stop()
}
