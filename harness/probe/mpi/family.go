package mpi

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc/PID/stat, which Linux fixes at 100 a second.
const clockTick = 10 * time.Millisecond

// status is the part of /proc/PID/stat that matters here.
type status struct {
	pid, parent int
	busy        bool          // running, or waiting for a processor or a disk
	cpu         time.Duration // with that of the children it has waited for
}

func readStatus(dir string) (status, bool) {
	content, err := os.ReadFile(dir + "/stat")
	if err != nil {
		return status{}, false
	}
	// The command's name is in brackets and may hold anything. Field 3 of proc(5) follows it.
	_, afterName, _ := strings.CutLast(string(content), ")")
	fields := strings.Fields(afterName)
	if len(fields) < 15 {
		return status{}, false
	}
	read := status{busy: fields[0] == "R" || fields[0] == "D"}
	read.parent, _ = strconv.Atoi(fields[1])
	for _, field := range fields[11:15] {
		ticks, _ := strconv.Atoi(field)
		read.cpu += time.Duration(ticks) * clockTick
	}
	return read, true
}

// family is the processes that descend from this one, which adopts their orphans.
type family struct {
	// strangers are the processes last seen to be outside it. Each is read only once.
	strangers map[int]bool
}

func (f *family) members() []status {
	children := map[int][]status{}
	strangers := map[int]bool{}
	for _, name := range listDir("/proc") {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		if f.strangers[pid] {
			strangers[pid] = true
		} else if process, alive := readStatus("/proc/" + name); alive {
			process.pid = pid
			children[process.parent] = append(children[process.parent], process)
		}
	}
	members := children[os.Getpid()]
	delete(children, os.Getpid())
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
		delete(children, members[i].pid)
	}
	for parent, others := range children {
		// A process whose parent was not seen may be an orphan on its way here.
		if parent == 0 || f.strangers[parent] {
			for _, process := range others {
				strangers[process.pid] = true
			}
		}
	}
	f.strangers = strangers
	return members
}

// sample returns whether any thread is busy, and the processor time of the living members.
func (f *family) sample() (busy bool, cpu time.Duration) {
	members := f.members()
	for _, member := range members {
		cpu += member.cpu
		busy = busy || member.busy
	}
	for _, member := range members {
		busy = busy || hasBusyThread(member.pid) || waitsForSimulator(member.pid)
	}
	return busy, cpu
}

func hasBusyThread(pid int) bool {
	tasks := fmt.Sprintf("/proc/%d/task/", pid)
	for _, name := range listDir(tasks) {
		if thread, _ := readStatus(tasks + name); thread.busy {
			return true
		}
	}
	return false
}

// waitsForSimulator reports a wait for a simulated adapter's answer, which other load can prolong.
func waitsForSimulator(pid int) bool {
	where, _ := os.ReadFile(fmt.Sprintf("/proc/%d/wchan", pid)) // It may have ended.
	return bytes.Contains(where, []byte("seccomp"))
}

// killAll returns when no member is left.
func (f *family) killAll() {
	for {
		f.strangers = nil
		for _, member := range f.members() {
			_ = unix.Kill(member.pid, unix.SIGKILL) // It may have ended.
		}
		for {
			pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
			if errors.Is(err, unix.ECHILD) {
				return
			}
			if pid <= 0 {
				break
			}
		}
		time.Sleep(clockTick)
	}
}

// listDir returns nothing for a process that has ended.
func listDir(path string) []string {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	names, _ := dir.Readdirnames(-1)
	_ = dir.Close()
	return names
}
