package rig

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Output is what a command that came to its end has printed.
type Output struct {
	Stdout []byte
	// NeedsPerson says that it exited 3, and not 0.
	NeedsPerson bool
}

// Lines reads the JSON that a command has printed. It stops at a line that broke off.
func Lines[Line any](out Output) (all []Line) {
	for text := range bytes.Lines(out.Stdout) {
		var line Line
		if json.Unmarshal(text, &line) != nil {
			break
		}
		all = append(all, line)
	}
	return all
}

// Command runs onceward with --json as an operator would, through [OperatorsLink]. Unless that exits
// 0 or 3, the error has what it wrote to stderr.
func (r *Rig) Command(ctx context.Context, args ...string) (Output, error) {
	return r.desk.run(ctx, args)
}

// ForgetfulCommand is [Rig.Command] with settings that forget the keys of [Refunds] after a second.
func (r *Rig) ForgetfulCommand(ctx context.Context, args ...string) (Output, error) {
	return r.forgetful.run(ctx, args)
}

func (n *Node) run(ctx context.Context, args []string) (Output, error) {
	var out, complaint bytes.Buffer
	cmd := n.command(ctx, append(args, "--json")...)
	cmd.Stdout, cmd.Stderr = &out, &complaint
	p, err := launch(cmd)
	if err != nil {
		return Output{}, err
	}
	<-p.exited
	code := cmd.ProcessState.ExitCode()
	if code != 0 && code != 3 {
		err = fmt.Errorf("onceward %.200q ended with %s: %s", fmt.Sprint(args), cmd.ProcessState, bytes.TrimSpace(complaint.Bytes()))
	}
	return Output{out.Bytes(), code == 3}, err
}

// File saves what a command is to read, and returns its path.
func (r *Rig) File(extension, text string) (string, error) {
	path := filepath.Join(r.Dir, "file-"+rand.Text()[:8]+extension)
	return path, os.WriteFile(path, []byte(text), 0o600)
}
