// Package bench times the built rdmacheck as users run it, beside its peers.
// docs/performance.md has the figures.
package bench
