package rig

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
)

const (
	restartDelay = time.Second
	// stopPatience is more than the time that a process gives the work in hand.
	stopPatience = 45 * time.Second
)

// Node is one onceward process, which is started again whenever it ends.
type Node struct {
	// Name is also its Kafka client id, its link to PostgreSQL, and its name at the destination.
	Name string
	// Turn is held by the fault that is aimed at the node.
	Turn sync.Mutex

	args, env []string
	logPath   string
	retire    context.CancelFunc
	retired   chan struct{}

	mu         sync.Mutex
	process    *process
	signalled  bool
	excused    bool
	frozen     bool
	thawed     time.Time
	breakdowns []string
}

func (n *Node) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, slices.Concat(n.args, args)...)
	cmd.Env = append(cmd.Env, n.env...)
	return cmd
}

func (n *Node) start(ctx context.Context) {
	n.excused = false
	life := context.WithoutCancel(ctx)
	ctx, n.retire = context.WithCancel(life)
	n.retired = make(chan struct{})
	go func() {
		defer close(n.retired)
		for n.runOnce(ctx, life); loop.Sleep(ctx, restartDelay); {
			n.runOnce(ctx, life)
		}
	}()
}

// runOnce starts no process after ctx has ended, and leaves one running until life does.
func (n *Node) runOnce(ctx, life context.Context) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	p, err := spawn(n.command(life), n.logPath)
	if err != nil {
		n.breakdowns = append(n.breakdowns, fmt.Sprintf("%s did not start: %v", n.Name, err))
		return
	}
	n.process, n.signalled = p, false
	n.mu.Unlock()
	born := time.Now()
	<-p.exited
	n.mu.Lock()
	n.process = nil
	n.judgeExit(p.cmd.ProcessState, time.Since(born))
}

const startingUp = 5 * time.Second

// ExpectGap lets the node end at a gap, until it is next launched.
func (n *Node) ExpectGap() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.excused = true
}

// judgeExit passes over the exits that are documented: on our signal, at a true gap, or for want of PostgreSQL at the start.
func (n *Node) judgeExit(exit *os.ProcessState, lived time.Duration) {
	log, _ := os.ReadFile(n.logPath)
	log = bytes.TrimSpace(log)
	lastLine := log[bytes.LastIndexByte(log, '\n')+1:]
	switch {
	case n.excused && exit.ExitCode() == 1:
		return
	case bytes.Contains(lastLine, []byte("ahead of the ledger")) && exit.ExitCode() == 1:
	case exit.ExitCode() == 1 && lived < startingUp, n.signalled && exit.ExitCode() <= 1:
		return
	}
	n.breakdowns = append(n.breakdowns, fmt.Sprintf("%s ended with %s: %.200s", n.Name, exit, lastLine))
}

// signal returns the process that got it, or nil between two lives.
func (n *Node) signal(s syscall.Signal) *process {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process != nil {
		n.signalled = n.signalled || s != syscall.SIGSTOP
		n.frozen = n.frozen || s == syscall.SIGSTOP
		n.process.signal(s)
	}
	return n.process
}

// Kill sends SIGKILL, and reports whether there was a process to kill.
func (n *Node) Kill() bool {
	p := n.signal(syscall.SIGKILL)
	if p != nil {
		<-p.exited
	}
	return p != nil
}

// Freeze sends SIGSTOP. It returns what undoes that, or nil if there was no process.
func (n *Node) Freeze() (thaw func()) {
	p := n.signal(syscall.SIGSTOP)
	if p == nil {
		return nil
	}
	return func() {
		p.signal(syscall.SIGCONT)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.frozen, n.thawed = false, time.Now()
	}
}

// AwakeFor reports that the node has not been frozen for that long.
func (n *Node) AwakeFor(d time.Duration) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.frozen && time.Since(n.thawed) >= d
}

// Terminate sends SIGTERM and waits for the exit. It reports whether there was a process.
func (n *Node) Terminate() bool {
	p := n.signal(syscall.SIGTERM)
	if p == nil {
		return false
	}
	select {
	case <-p.exited:
	case <-time.After(stopPatience):
		p.kill()
		n.mu.Lock()
		defer n.mu.Unlock()
		n.breakdowns = append(n.breakdowns, fmt.Sprintf("%s was still running %v after SIGTERM", n.Name, stopPatience))
	}
	return true
}

// stop ends the node and its restarts, with Kill or Terminate.
func (n *Node) stop(how func(*Node) bool) {
	n.retire()
	how(n)
	<-n.retired
}
