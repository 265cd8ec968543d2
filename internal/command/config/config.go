// Package config reads the command line's YAML file.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/relay"
)

// File is the whole configuration. Its zero value is that of an empty file.
type File struct {
	DatabaseURL string     `yaml:"database_url"`
	Schema      string     `yaml:"schema"`
	Shards      int        `yaml:"shards"`
	Version     string     `yaml:"version"`
	Kafka       Kafka      `yaml:"kafka"`
	Relay       Relay      `yaml:"relay"`
	Retention   Retention  `yaml:"retention"`
	Consumers   []Consumer `yaml:"consumers"`

	SchemaRegistry *SchemaRegistry `yaml:"schema_registry"`
	Notify         *Notify         `yaml:"notify"`

	Grace       time.Duration `yaml:"grace"`
	IsolateGaps bool          `yaml:"isolate_gaps"`
	StallAfter  time.Duration `yaml:"stall_after"`
}

// Relay tunes the relay.
type Relay struct {
	Line         int
	BatchSize    int           `yaml:"batch_size"`
	PollInterval time.Duration `yaml:"poll_interval"`
	Lease        time.Duration `yaml:"lease"`

	KeepPublished time.Duration `yaml:"keep_published"`
}

// Settings returns the relay's settings in the library's terms.
func (r Relay) Settings() relay.Config {
	return relay.Config{BatchSize: r.BatchSize, PollInterval: r.PollInterval, Lease: r.Lease, KeepPublished: r.KeepPublished}
}

// Load reads and checks the file at path.
func Load(path string, registry RegistryOpener) (File, error) {
	return load(path, func(f File) error {
		if err := f.validate(); err != nil {
			return err
		}
		return f.openRegistry(registry)
	})
}

// LoadLight is [Load] for a program that must stay small, and so runs only its own Go consumers.
func LoadLight(path string) (File, error) {
	return load(path, func(f File) error {
		const mend = "move that to a file for the onceward binary, or mount cli.Run"
		switch {
		case f.SchemaRegistry != nil:
			return fmt.Errorf("line %d: this program has no schema_registry; %s", f.SchemaRegistry.Line, mend)
		case f.Notify != nil:
			return fmt.Errorf("line %d: this program has no notify; move it to a file for `onceward relay`, or mount cli.Run", f.Notify.Line)
		case len(f.Consumers) > 0:
			c := &f.Consumers[0]
			return fmt.Errorf("line %d: consumer %s: this program has no %s handler, nor any other ready one; %s", c.Line, c.Name, c.Handler.Type, mend)
		}
		return f.validateShared()
	})
}

func load(path string, check func(File) error) (File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return File{}, fmt.Errorf("reading the configuration: %w", err)
	}
	file, err := parse(data, check)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse reads and checks a configuration. It gives its consumers no decoders.
func Parse(data []byte) (File, error) { return parse(data, File.validate) }

func parse(data []byte, check func(File) error) (file File, err error) {
	decoded := text.AsUTF8(bytes.NewReader(data))
	if data, err = io.ReadAll(decoded); err != nil {
		return File{}, fmt.Errorf("line %d: %w; save the file as UTF-8", decoded.Line(), err)
	}
	// Some DOS tools end a file with ^Z.
	if file, err = parseYAML(bytes.TrimSuffix(data, []byte("\x1a")), check); err != nil {
		return File{}, fmt.Errorf("%w%s", err, invisibleFault(data))
	}
	return file, nil
}

var oddSpace = regexp.MustCompile(`^ *\t\s*[^\s#]|^[ -]*(\w+:)?\x{a0}`)

// invisibleFault points to white space that looks right and is not, which YAML's own errors do not name.
func invisibleFault(data []byte) string {
	for i, line := range bytes.Split(data, []byte("\n")) {
		if oddSpace.Match(line) {
			return fmt.Sprintf(" (line %d has a tab or a no-break space; YAML is laid out with plain spaces)", i+1)
		}
	}
	return ""
}

func parseYAML(data []byte, check func(File) error) (file File, err error) {
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for seen := false; ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			for i := range file.Consumers {
				file.Consumers[i].Retention.inherit(file.Retention)
			}
			return file, check(file)
		case err != nil && strings.Contains(err.Error(), "unknown anchor"):
			// The message would quote it, and it may be a password.
			return File{}, errors.New("not valid YAML: a value begins with *, and is not an alias; put it in quotes")
		case err != nil:
			return File{}, errors.New("not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
			continue
		case seen:
			return File{}, errorAt(&document, "a second YAML document begins; the file must hold one")
		}
		seen = true
		if err := decode(document.Content[0], reflect.ValueOf(&file).Elem(), "the file"); err != nil {
			return File{}, err
		}
	}
}

// validateShared checks all but the consumers.
func (f File) validateShared() error {
	if err := pg.ValidateShards(f.Shards); err != nil {
		return err
	}
	if err := ValidateDriver(f.Kafka.Driver); err != nil {
		return fmt.Errorf("line %d: %w", f.Kafka.Line, err)
	}
	if err := f.Relay.Settings().Validate(); err != nil {
		return fmt.Errorf("line %d: %w", f.Relay.Line, err)
	}
	return nil
}

func (f File) validate() error {
	if err := f.validateShared(); err != nil {
		return err
	}
	lineOf := map[string]int{}
	for _, c := range f.Consumers {
		if err := cmp.Or(f.validateDecode(c), f.validateRetention(c), c.validate()); err != nil {
			return fmt.Errorf("line %d: %w", c.Line, err)
		}
		if first, taken := lineOf[c.Name]; taken {
			return fmt.Errorf("line %d: the name %s is taken by the consumer on line %d", c.Line, c.Name, first)
		}
		lineOf[c.Name] = c.Line
	}
	return nil
}

// ValidateDriver accepts the name of a Kafka driver, or "" for the default.
func ValidateDriver(name string) error {
	if name != "" && name != "franz" && name != "watermill" {
		return fmt.Errorf("the Kafka driver must be franz or watermill, not %.40q", name)
	}
	return nil
}
