package main

import "runtime/debug"

// version is set by the Makefile.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, known := debug.ReadBuildInfo(); known && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}
