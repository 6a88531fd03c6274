package datconf

import (
	"net/netip"
	"regexp"
	"strings"
	"sync"
)

// Form is what the first word of ia_params appears to be, from its spelling alone.
type Form int

// The forms of a device name.
const (
	// FormUnknown covers renamed devices, and names such as ibp3s0 that udev
	// gives to adapters and netdevs alike.
	FormUnknown Form = iota
	FormAdapter
	FormNetdev
	FormAddress
	FormHostname
)

// maxNetdevLength is IFNAMSIZ less the terminating zero.
const maxNetdevLength = 15

// family is a group of adapters that the kernel names with one prefix and a number.
type family struct {
	// stock means that dapl's own dat.conf lists ports 1 and 2 of the family,
	// whether or not a model has both.
	stock bool
	// infiniBand means that some models or settings make the ports InfiniBand.
	infiniBand bool
	// scmSuffix ends the names of the family's scm entries in dapl's own dat.conf.
	scmSuffix string
}

var families = map[string]family{
	"mthca": {stock: true, infiniBand: true},
	"ipath": {stock: true, infiniBand: true},
	"ehca":  {stock: true, infiniBand: true},
	"mlx4_": {stock: true, infiniBand: true, scmSuffix: "s"},
	"mlx5_": {stock: true, infiniBand: true, scmSuffix: "s"},
	"qib":   {stock: true, infiniBand: true, scmSuffix: "s"},
	"hfi1_": {stock: true, infiniBand: true, scmSuffix: "s"},

	"mlx5_bond_": {}, "scif": {}, "cxgb3_": {}, "cxgb4_": {}, "nes": {}, "i40iw": {}, "irdma": {},
	"bnxt_re": {}, "qedr": {}, "ocrdma": {}, "hns_": {}, "erdma_": {}, "vmw_pvrdma": {},
	"usnic_": {}, "efa_": {}, "mana_": {}, "rxe": {}, "siw": {},
}

func familyOf(adapter string) (family, bool) {
	prefix := strings.TrimRight(adapter, "0123456789")
	found, known := families[prefix]
	return found, known && prefix != adapter
}

var (
	// rdma-core's udev rule names an adapter by its protocol and PCI slot.
	udevAdapter = lazyPattern(`^(roce|iw|opa|rdma)[ops]\d`)
	usualNetdev = lazyPattern(`^((ib|eth|em|bond|team|vlan|br)\d+|en[opsP]\d[0-9a-z]*|enx[0-9a-f]{12}|lo)([.:]\w+)?$`)
	vlanOrChild = lazyPattern(`^[^.]+(\.[0-9a-f]{1,4})+$`)
	usualHost   = lazyPattern(`^(localhost|(node|host|compute|server)[-\d].*|.*\d-ib\d*)$`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// FormOf classifies a device name. A machine's own names overrule it.
func FormOf(device string) Form {
	if _, known := familyOf(device); known {
		return FormAdapter
	}
	if usualNetdev().MatchString(device) {
		return FormNetdev
	}
	if _, err := netip.ParseAddr(device); err == nil {
		return FormAddress
	}
	dotted := strings.Contains(device, ".") && !vlanOrChild().MatchString(device)
	switch {
	case udevAdapter().MatchString(device):
		return FormAdapter
	case dotted || len(device) > maxNetdevLength || usualHost().MatchString(device):
		return FormHostname
	default:
		return FormUnknown
	}
}

// Params is ia_params as an OpenFabrics provider reads it.
type Params struct {
	Device string // all before the first space
	Port   int    // what strtol makes of the rest
	// Split is false if there is no space, and the provider then registers nothing.
	Split bool
}

// ParseParams follows dat_provider_init and dapl_hca_alloc.
func ParseParams(params string) Params {
	device, port, split := strings.Cut(params, " ")
	return Params{Device: device, Port: leadingNumber(port), Split: split}
}

// leadingNumber is strtol with base 0, capped far above any port number.
func leadingNumber(text string) int {
	const ceiling = 1 << 20
	text = strings.ToLower(strings.TrimLeft(text, " \t\r\v\f"))
	sign := 1
	if strings.HasPrefix(text, "-") {
		sign, text = -1, text[1:]
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	digits := "0123456789"
	if hexadecimal, found := strings.CutPrefix(text, "0x"); found {
		text, digits = hexadecimal, "0123456789abcdef"
	} else if strings.HasPrefix(text, "0") {
		digits = "01234567"
	}
	number := 0
	for i := range len(text) {
		digit := strings.IndexByte(digits, text[i])
		if digit < 0 {
			break
		}
		number = min(number*len(digits)+digit, ceiling)
	}
	return sign * number
}

// PortInName returns the port that an entry's name announces, as
// ofa-v2-mlx4_0-2 and ofa-v2-mlx4_0-2u do for the adapter mlx4_0.
func PortInName(name, adapter string) (port int, found bool) {
	rest, port, found := cutPortSuffix(name)
	return port, found && (rest == adapter || strings.HasSuffix(rest, "-"+adapter))
}

func cutPortSuffix(name string) (rest string, port int, found bool) {
	end := len(name)
	if end > 0 && strings.IndexByte("sum", name[end-1]) >= 0 {
		end--
	}
	if end < 2 || name[end-2] != '-' || name[end-1] < '1' || name[end-1] > '9' {
		return "", 0, false
	}
	return name[:end-2], int(name[end-1] - '0'), true
}
