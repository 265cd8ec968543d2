package check

import (
	"os"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/command/config"
)

// readSettings reports whether enough is known to go on.
func (c *checker) readSettings() bool {
	path, absent := c.program.ConfigPath()
	data, err := os.ReadFile(path)
	c.survey = config.SurveyOf(data, c.openRegistry)
	switch {
	case err == nil:
		c.report.File = path
	case !absent:
		c.survey.Unreadable = true
		c.about(setting).add(Error, "name the file with --config", "the configuration cannot be read: %v", err)
	default:
		c.about(setting).add(Warning, "name a file with --config, if there is one", "there is no %s here, so only flags and the environment are checked", path)
	}
	for _, fault := range c.survey.Faults {
		about := subject{&c.report, setting, c.consumerAt(fault.Line), config.Place{Line: fault.Line}}
		about.add(Error, mendOf(fault.Err.Error()), "%s", strings.TrimPrefix(fault.Err.Error(), "consumer "+about.consumer+": "))
	}
	if c.survey.Unreadable {
		c.about(setting).add(NotChecked, mendAbove, "every setting and server")
		return false
	}
	c.checkNotify()
	if c.settings, err = c.program.Overlay(c.survey.File); err != nil {
		c.about(setting).add(Error, "correct it in the file, the flag or the environment", "%v", err)
		c.about(setting).add(NotChecked, mendAbove, "the consumers, and every server")
		return false
	}
	return true
}

func (c *checker) checkNotify() {
	if c.survey.File.Notify == nil {
		return
	}
	about := c.about(setting, "notify")
	if c.survey.Faulty["notify"] {
		about.add(NotChecked, mendAbove, "the other settings of notify")
	} else if err := c.OpenNotifier(c.survey.File.Notify); err != nil {
		about.add(Error, mendOf(err.Error()), "%v", err)
	}
	about.add(NotChecked, "run `onceward notify test`, and look at the channel", "whether notify's webhook takes a message")
}

// checkRetentionTimes catches 3m that was meant as three months.
func (c *checker) checkRetentionTimes(of consumer) {
	warn := func(name string, kept time.Duration) {
		if kept > 0 && kept < 24*time.Hour {
			c.aboutRetention(setting, of).add(Warning, "m stands for minutes; write months as days, such as 90d",
				"retention.%s is %v, which is less than a day, and what it drops cannot be brought back", name, kept)
		}
	}
	warn("payloads", of.Retention.Payloads)
	warn("keys", of.Retention.Keys)
}

// consumerAt returns the name of the consumer that is written on a line, or "".
func (c *checker) consumerAt(line int) (name string) {
	list := c.survey.Root.At("consumers")
	for i, own := range c.survey.File.Consumers {
		if item := list.Item(i); item.Line <= line && line <= item.LastLine() {
			if name != "" {
				return ""
			}
			name = own.Name
		}
	}
	return name
}

func mendOf(problem string) string {
	switch {
	case strings.Contains(problem, "environment variable"):
		return "set the variable, or give it a default, as in ${VAR:-x}"
	case strings.HasPrefix(problem, "open "), strings.Contains(problem, ": open "):
		return "correct the path, or put the file there and let this user read it"
	case strings.Contains(problem, "YAML"):
		return "correct the file's layout"
	}
	return mendSetting
}
