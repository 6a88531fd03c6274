package stack

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
)

// rpmDatabases are the present location and the older one.
var rpmDatabases = []string{"/usr/lib/sysimage/rpm", "/var/lib/rpm"}

const (
	rpmTimeout = time.Minute
	rpmFormat  = `version %{NAME} %|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE}\n`
)

// rpmVersions asks this computer's rpm.
func (s Stack) rpmVersions() (map[string]string, error) {
	versions := map[string]string{}
	for _, dir := range rpmDatabases {
		if _, found := s.first(dir+"/rpmdb.sqlite", dir+"/Packages", dir+"/Packages.db"); !found {
			continue
		}
		listing, err := s.queryRPM(dir)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listing) {
			if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "version" {
				versions[fields[1]] = fields[2]
			}
		}
		break
	}
	return versions, nil
}

func (s Stack) queryRPM(dir string) (string, error) {
	database := s.HostPath(dir)
	if s.Root != "/" {
		// Even a query leaves lock and journal files beside the database.
		scratch, err := os.MkdirTemp("", "rdmacheck-rpmdb-")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(scratch)
		if err := os.CopyFS(scratch, os.DirFS(database)); err != nil {
			return "", err
		}
		database = scratch
	}
	// Names go through the index; a pattern would read every package.
	arguments := []string{"--dbpath", database, "--query", "--nodigest", "--nosignature", "--queryformat", rpmFormat}
	for _, part := range parts {
		arguments = append(arguments, part.names...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), rpmTimeout)
	defer cancel()
	listing, err := exec.CommandContext(ctx, "rpm", arguments...).Output()
	// Its status counts the names that are not installed.
	if exit, ran := errors.AsType[*exec.ExitError](err); ran && exit.Exited() {
		if complaint := fieldOf(string(exit.Stderr), "error:"); complaint != "" {
			return "", errors.New(strings.ReplaceAll(complaint, database, dir))
		}
		err = nil
	}
	return string(listing), err
}
