package main

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/onceward/onceward/bench/internal/report"
	"github.com/onceward/onceward/bench/internal/servers"
)

// quiet is every side's logger.
var quiet = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// rig is what a whole run shares. Its servers start when they are first needed.
type rig struct {
	options
	run        *scope
	dir        string
	names      int
	settings   []report.Setting
	shortfalls []string
}

// unique returns a name that nothing else in the run has.
func (r *rig) unique(prefix string) string {
	r.names++
	return fmt.Sprint(prefix, "_", r.names)
}

// scaled applies --scale to a size.
func (r *rig) scaled(n int) int { return max(int(float64(n)*r.scale), 16) }

// describe adds to the settings that are printed with the results.
func (r *rig) describe(of, text string) {
	if setting := (report.Setting{Of: of, Text: text}); !slices.Contains(r.settings, setting) {
		r.settings = append(r.settings, setting)
	}
}

// describeTuning adds those of a peer's settings that --sweep tries.
func (s *scope) describeTuning(peer string, tuning fmt.Stringer) {
	if s.far {
		peer += " at 2 ms"
	}
	s.describe(peer+", tuned", tuning.String())
}

// caveat adds to what is printed under the results.
func (r *rig) caveat(text string) {
	if !slices.Contains(r.shortfalls, text) {
		r.shortfalls = append(r.shortfalls, text)
	}
}

// postgres returns the server's first database.
func (r *rig) postgres() *database {
	return keep(r.run, "postgres", func(s *scope) *database {
		log.Print("starting PostgreSQL")
		var more []string
		if r.statements {
			more = []string{"shared_preload_libraries=pg_stat_statements"}
		}
		server, err := servers.StartPostgres(s.ctx, r.dir, more...)
		s.must(err)
		s.cleanup(server.Stop)
		db := s.connect(server.URL())
		if r.statements {
			s.exec(db, "ALTER ROLE CURRENT_USER SET pg_stat_statements.track_planning = on; CREATE EXTENSION pg_stat_statements")
		}
		var version string
		s.must(db.QueryRow(s.ctx, "SHOW server_version").Scan(&version))
		r.describe("PostgreSQL", version+"; "+strings.Join(servers.PostgresSettings, ", "))
		return db
	})
}

func (r *rig) kafka() *servers.Kafka {
	return keep(r.run, "kafka", func(s *scope) *servers.Kafka {
		log.Print("starting Kafka")
		server, err := servers.StartKafka(s.ctx, r.dir, r.inRepository("scripts/kafka-pom.xml"))
		s.must(err)
		s.cleanup(server.Stop)
		r.describe("Kafka", fmt.Sprintf("Apache Kafka %s; one node, so one replica; %d partitions; acks=all for every producer", server.Version, partitions))
		if !r.quick {
			s.must(server.WarmUp(s.ctx))
		}
		return server
	})
}

// inRepository returns the full path of one of Onceward's files.
func (r *rig) inRepository(path string) string {
	return filepath.Join(keep(r.run, "repository", func(s *scope) string {
		dir, err := exec.CommandContext(s.ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/onceward/onceward").Output()
		if err != nil {
			s.must(fmt.Errorf("finding Onceward's source; run this in its repository: %w", err))
		}
		return strings.TrimSpace(string(dir))
	}), path)
}

func machine() string {
	return fmt.Sprintf("%d cores (%s) and %s of memory, shared by the servers and every side; %s on %s/%s", runtime.NumCPU(),
		procField("/proc/cpuinfo", "model name"), procField("/proc/meminfo", "MemTotal"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// procField returns a value from one of Linux's "name: value" files, or "unknown".
func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.+)$`).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}

// linked returns the name and version of a module in this program.
func linked(module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if strings.HasSuffix(dep.Path, "/"+module) {
				return module + " " + dep.Version
			}
		}
	}
	return module
}
