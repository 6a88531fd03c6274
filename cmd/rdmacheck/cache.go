package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/containers"
	"rdmacheck/harness/cache"
)

func newCacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Manage the cache of VM snapshots, kernels and stacks",
	}
	var images bool
	clean := &cobra.Command{
		Use:   "clean",
		Short: "Remove everything in the cache that no running rdmacheck uses",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := cleanCache(command); err != nil || !images {
				return err
			}
			return cleanImages(command)
		},
	}
	clean.Flags().BoolVar(&images, "images", false, "also remove the images that debian: stacks built in the Docker engine")
	command.AddCommand(clean)
	return command
}

func cleanCache(command *cobra.Command) error {
	caches := cache.Existing()
	if len(caches) == 0 {
		fmt.Fprintln(command.OutOrStdout(), "There is no cache to clean.")
	}
	var failures []error
	for _, each := range caches {
		cleaned, err := each.Clean()
		fmt.Fprintf(command.OutOrStdout(), "Freed %d MiB in %s (entries removed: %d, in use: %d).\n",
			cleaned.FreedBytes>>20, each.Dir, cleaned.Removed, cleaned.InUse)
		failures = append(failures, err)
	}
	return untested(errors.Join(failures...))
}

func cleanImages(command *cobra.Command) error {
	engine, err := containers.Connect(command.Context())
	if err != nil {
		return untested(err)
	}
	removed, err := engine.RemoveBuiltImages(command.Context())
	fmt.Fprintf(command.OutOrStdout(), "Images removed from the Docker engine: %d.\n", removed)
	return untested(err)
}
