// Package measure finds out how much private data a stack's providers really carry.
package measure

import (
	"context"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
)

// mostSent is DAPL_MAX_PRIVATE_DATA_SIZE, the size of dapl's own buffers.
const mostSent = 256

// Job is the probe's job for an entry.
func Job(entry datconf.Entry) dat.Job {
	key := libdat.Key{Name: entry.Name, Major: entry.API.Major, Minor: entry.API.Minor, ThreadSafe: entry.ThreadSafe}
	return dat.Job{Entry: dat.Entry{Key: key, Library: entry.Library}}
}

// Capacities connects each provider to itself, and sends no more than it
// advertises. It leaves out the providers that do not open, and all of them on a
// machine that moves no packets.
func Capacities(ctx context.Context, running *machine.Machine, site datconf.Site) (map[datconf.Kind]datconf.Capacity, error) {
	capacities := map[datconf.Kind]datconf.Capacity{}
	if !running.Offers.DataPath || !site.Libraries.HasUDAPL() {
		return capacities, nil
	}
	content, err := site.Generate(datconf.GenerateOptions{})
	if err != nil {
		return nil, err
	}
	node := running.Nodes[0]
	path, err := node.WriteScratch(ctx, "dat.conf", content, 0o644)
	if err != nil {
		return nil, err
	}
	prober := dat.NewProber(ctx, dat.Site{Node: node, DatConf: path})
	defer prober.Close()

	for _, entry := range datconf.Parse(content).Entries {
		placement := site.Place(entry)
		if _, known := capacities[placement.Provider.Kind]; known || !placement.Works() {
			continue
		}
		capacity, opened, err := capacityOf(prober, Job(entry))
		if err != nil {
			return nil, err
		}
		if opened {
			capacities[placement.Provider.Kind] = capacity
		}
	}
	return capacities, nil
}

func capacityOf(prober *dat.Prober, job dat.Job) (capacity datconf.Capacity, opened bool, err error) {
	described, err := dat.Query.Run(prober, job)
	if err != nil || described.Trouble != nil || described.Seen.Return != libdat.Success {
		return capacity, false, err
	}
	advertised := int(described.Seen.Provider.MaxPrivateData)

	// Most providers carry what they advertise, and one connection shows it.
	job.Size = min(advertised, mostSent)
	sent, err := dat.OnConnect.Send.Run(prober, job)
	if err != nil {
		return capacity, true, err
	}
	if sent.Trouble == nil && sent.Seen.Intact() {
		return datconf.Capacity{Bytes: job.Size, Basis: datconf.Measured}, true, nil
	}

	// Otherwise find the first size that does not arrive.
	for size := 1; size <= min(advertised, mostSent); size++ {
		job.Size = size
		if sent, err = dat.OnConnect.Send.Run(prober, job); err != nil {
			return capacity, true, err
		}
		if sent.Trouble != nil || !sent.Seen.Intact() {
			break
		}
		capacity.Bytes = size
	}
	if capacity.Bytes == 0 && !sent.Seen.Arrived {
		return datconf.Capacity{Bytes: advertised, Basis: datconf.Advertised}, true, nil
	}
	capacity.Basis = datconf.Measured
	return capacity, true, nil
}
