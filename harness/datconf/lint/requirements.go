package lint

import "rdmacheck/harness/requirement"

const (
	formatSource    = `dat.conf(5), "Registry File Format"`
	providersSource = `dat.conf(5), "OpenFabrics RDMA providers"`
	lookupSource    = "dapl's dat/common/dat_sr.c, dat_sr_provider_open"
	generatorThread = `the thread "[uDAPL] dat.conf generator" on openib-general, April 2006`
	versionsThread  = "an Open MPI mailing list thread of October 2007 on dat_ia_open failing with uDAPL 1.1"
)

// The requirements that can be judged without loading a provider.
var (
	Syntax = requirement.Requirement{
		ID:        "datconf.syntax",
		Level:     requirement.Must,
		Statement: "libdat2 registers the line as its author meant it.",
		Source:    formatSource + "; dapl's dat/udat/udat_sr_parser.c",
		Remedy:    "Write the entry as one line of eight fields. `rdmacheck datconf fix` repairs what has one right answer.",
	}
	LibraryExists = requirement.Requirement{
		ID:        "datconf.library-exists",
		Level:     requirement.Must,
		Statement: "The provider library is in the stack.",
		Source:    formatSource + "; " + lookupSource,
		Remedy:    "Install the provider, correct lib_path, or remove the entry.",
	}
	LibraryIsProvider = requirement.Requirement{
		ID:        "datconf.library-is-provider",
		Level:     requirement.Must,
		Statement: "The library is a shared object for the machine's architecture, and exports dat_provider_init.",
		Source:    "dapl's dat2/dat_registry.h, DAT_PROVIDER_INIT_FUNC_STR; " + lookupSource,
		Remedy:    "Name a DAT provider that was built for this architecture, such as libdaplofa.so.2.",
	}
	APIVersion = requirement.Requirement{
		ID:        "datconf.api-version",
		Level:     requirement.Must,
		Statement: "The entry's DAT version is one that its library serves.",
		Source:    providersSource + "; dapl's dat/common/dat_dictionary.c, dat_dictionary_key_is_equal",
		Remedy:    "Write u2.0 for libdaplofa, libdaploscm, libdaploucm and libdaplomcm, and u1.2 for libdaplcma and libdaplscm.",
	}
	APICurrent = requirement.Requirement{
		ID:        "datconf.api-current",
		Level:     requirement.Should,
		Statement: "An entry for a vendor's own library offers DAT 1.2 or later.",
		Source:    versionsThread,
		Remedy:    "Get a DAT 1.2 or 2.0 provider from the vendor, or use an OpenFabrics one.",
	}
	ThreadSafety = requirement.Requirement{
		ID:        "datconf.thread-safety",
		Level:     requirement.Should,
		Statement: "An entry for an OpenFabrics DAT 2.0 provider says nonthreadsafe, as the provider itself does.",
		Source:    "dapl's dapl/common/dapl_ia_query.c, is_thread_safe; dat2/udat_config.h, DAT_THREADSAFE",
		Remedy:    "Write nonthreadsafe.",
	}
	CMAParams = requirement.Requirement{
		ID:        "datconf.cma-params",
		Level:     requirement.Must,
		Statement: "A cma entry names a netdev, address or hostname, never an adapter.",
		Source:    providersSource + "; " + generatorThread,
		Remedy:    `Write the netdev, a space and 0, as in "ib0 0". ` + "`rdmacheck datconf fix --on MACHINE` finds the netdev.",
	}
	CMANetdev = requirement.Requirement{
		ID:        "datconf.cma-netdev",
		Level:     requirement.Should,
		Statement: "A cma entry names its interface by netdev, so that it survives re-addressing and serves every node.",
		Source:    generatorThread,
		Remedy:    `Write the netdev instead of the address or hostname, as in "ib0 0".`,
	}
	DeviceParams = requirement.Requirement{
		ID:        "datconf.device-params",
		Level:     requirement.Must,
		Statement: "An scm, ucm or mcm entry names an adapter and a port.",
		Source:    providersSource,
		Remedy:    `Write the adapter, a space and the port, as in "mlx5_0 1". ibv_devinfo lists both.`,
	}
	ParamsGiven = requirement.Requirement{
		ID:        "datconf.params-given",
		Level:     requirement.Should,
		Statement: "An entry for a vendor's own library does not leave ia_params blank.",
		Source:    formatSource + "; " + versionsThread,
		Remedy:    "Name the device as the vendor documents it, unless the library's default is the one you want.",
	}
	NameMatchesPort = requirement.Requirement{
		ID:        "datconf.name-matches-port",
		Level:     requirement.Should,
		Statement: "A name that announces a port, as ofa-v2-mlx4_0-2 does, belongs to an entry for that port.",
		Source:    `dat.conf(5), "Example entries for each OpenFabrics provider"`,
		Remedy:    "Change the port or the name.",
	}
	NotShadowed = requirement.Requirement{
		ID:        "datconf.not-shadowed",
		Level:     requirement.Must,
		Statement: "No earlier entry with the same name, version and thread safety opens something else in this entry's place.",
		Source:    lookupSource,
		Remedy:    "Give the entry a name of its own, or remove one of the two.",
	}
	NotRepeated = requirement.Requirement{
		ID:        "datconf.not-repeated",
		Level:     requirement.Should,
		Statement: "No entry repeats an earlier one.",
		Source:    lookupSource,
		Remedy:    "Remove the later entry, since editing it will have no effect.",
	}
	FitsHardware = requirement.Requirement{
		ID:        "datconf.fits-hardware",
		Level:     requirement.Should,
		Statement: "An entry whose hardware is present uses a provider and parameters that can work on it.",
		Source:    providersSource + "; dapl's dapl/openib_common/util.c, getipaddr_netdev",
		Remedy:    "`rdmacheck datconf generate` writes entries that fit the machine.",
	}
	FirstEntry = requirement.Requirement{
		ID:        "datconf.first-entry",
		Level:     requirement.Should,
		Statement: "On a machine with an adapter the first entry can work, since many programs take the first.",
		Source:    generatorThread,
		Remedy:    "Move an entry that can work to the top, or use `rdmacheck datconf generate`.",
	}
)

// Requirements lists all that Lint judges.
func Requirements() []requirement.Requirement {
	return []requirement.Requirement{
		Syntax, LibraryExists, LibraryIsProvider, APIVersion, APICurrent, ThreadSafety,
		CMAParams, CMANetdev, DeviceParams, ParamsGiven, NameMatchesPort,
		NotShadowed, NotRepeated, FitsHardware, FirstEntry,
	}
}
