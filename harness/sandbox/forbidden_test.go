package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestRemedyNamesWhatForbids(t *testing.T) {
	for _, each := range []struct {
		file, value           string
		privileged, contained bool
		want                  string
	}{
		{"user/max_user_namespaces", "0", true, false, "`sysctl -w user.max_user_namespaces=15000`"},
		{"kernel/unprivileged_userns_clone", "0", false, false, "`sysctl -w kernel.unprivileged_userns_clone=1`"},
		{"kernel/apparmor_restrict_unprivileged_userns", "1", false, false, "`sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`"},
		{"kernel/apparmor_restrict_unprivileged_userns", "1", true, true, "systempaths=unconfined"},
		{"kernel/unprivileged_userns_clone", "1", false, true, "systempaths=unconfined"},
	} {
		g, sysctls := NewWithT(t), t.TempDir()
		path := filepath.Join(sysctls, each.file)
		g.Expect(os.Mkdir(filepath.Dir(path), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(each.value+"\n"), 0o644)).To(Succeed())
		g.Expect(remedy(sysctls, each.privileged, each.contained)).To(HaveSuffix(each.want))
	}
}
