package schemas

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/harness/topology"
)

const profileSchema = "profile.schema.json"

func TestStoredProfileStillOpens(t *testing.T) {
	g := NewWithT(t)
	g.Expect(validate(g, profileSchema, read(g, "samples/profile-1.yaml"))).To(Succeed())
	g.Expect(profiles.Resolve("samples/profile-1.yaml")).To(HaveField("Adapters", ConsistOf(HaveField("Verbs.MaxCQE", uint32(32767)))))
}

func TestProfilesFitTheSchema(t *testing.T) {
	g := NewWithT(t)
	for _, name := range profiles.Names() {
		path := filepath.Join("../fixtures/profiles/data", name+".yaml")
		g.Expect(validate(g, profileSchema, read(g, path))).To(Succeed(), name)
		profile, err := profiles.Resolve(name)
		g.Expect(err).NotTo(HaveOccurred())
		written, err := profile.Marshal()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(validate(g, profileSchema, written)).To(Succeed(), name)
	}
	for _, keys := range []string{"adapters: [{name: a}]", "netdevs: [{name: ../a}]", "memlok: {}"} {
		g.Expect(validate(g, profileSchema, []byte("{format: 1, "+keys+"}"))).NotTo(Succeed(), keys)
	}
}

func TestProfileSchemaHasEveryKey(t *testing.T) {
	g := NewWithT(t)
	schema := string(read(g, profileSchema))
	for _, value := range []any{
		profiles.Profile{}, topology.Adapter{}, topology.PCI{}, topology.DeviceVerbs{},
		topology.Port{}, topology.PortVerbs{}, topology.GID{}, topology.Netdev{},
	} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
				g.Expect(schema).To(ContainSubstring(`"`+key+`": `), "%T", value)
			}
		}
	}
}
