package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/harness/cache"
)

func newCacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Manage the cache of VM snapshots, kernels and stacks",
	}
	command.AddCommand(&cobra.Command{
		Use:   "clean",
		Short: "Remove everything in the cache that no running rdmacheck uses",
		Args:  cobra.NoArgs,
		RunE:  cleanCache,
	})
	return command
}

func cleanCache(command *cobra.Command, _ []string) error {
	opened, err := cache.Open()
	if err != nil {
		return untested(err)
	}
	cleaned, err := opened.Clean()
	fmt.Fprintf(command.OutOrStdout(), "Freed %d MiB in %s (entries removed: %d, in use: %d).\n",
		cleaned.FreedBytes>>20, opened.Dir, cleaned.Removed, cleaned.InUse)
	return untested(err)
}
