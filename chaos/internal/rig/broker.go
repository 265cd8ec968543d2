package rig

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"text/template"
)

//go:embed broker.properties
var brokerProperties string

// broker is one Apache Kafka node, and a voter in the controller quorum. Its exported fields
// fill in its properties.
type broker struct {
	ID, Replicas, Majority            int
	Dir, Voters                       string
	Tapped, Proxy, Direct, Controller string

	jars    string
	process *process
}

func (b *broker) properties() string { return filepath.Join(b.Dir, "server.properties") }

func (b *broker) java(ctx context.Context, args ...string) *exec.Cmd {
	return command(ctx, append([]string{
		"java", "-Xms128m", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true",
		"-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS", "-cp", filepath.Join(b.jars, "*"),
	}, args...)...)
}

func (b *broker) create(ctx context.Context) error {
	if err := render(b.properties(), brokerProperties, b); err != nil {
		return err
	}
	const clusterID = "b25jZXdhcmQtY2hhb3MtMQ"
	if err := runToEnd(b.java(ctx, "kafka.tools.StorageTool", "format", "-t", clusterID, "-c", b.properties()), b.Dir+".log"); err != nil {
		return err
	}
	return b.start(ctx)
}

// start leaves the broker running after ctx ends.
func (b *broker) start(ctx context.Context) error {
	p, err := spawn(b.java(context.WithoutCancel(ctx), "kafka.Kafka", b.properties()), b.Dir+".log")
	if err == nil {
		b.process = p
	}
	return err
}

func (b *broker) kill() {
	if b.process != nil {
		b.process.kill()
	}
}

// render writes a file from a template.
func render(path, text string, data any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return template.Must(template.New("").Parse(text)).Execute(file, data)
}
