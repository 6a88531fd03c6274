package topology

import (
	"fmt"
	"slices"
	"strings"
)

// The lanes and the speeds of a link. The kernel numbers each by the bit at its index.
var (
	laneCounts = []string{"1X", "4X", "8X", "12X", "2X"}
	laneSpeeds = []string{"SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"}
)

// WidthAndSpeed gives the kernel's numbers for a port's Rate. Both are 0 if it has none.
func (p Port) WidthAndSpeed() (width, speed uint16, err error) {
	if p.Rate == "" {
		return 0, 0, nil
	}
	_, link, _ := strings.Cut(strings.TrimSuffix(p.Rate, ")"), " Gb/sec (")
	lanes, signalling, named := strings.Cut(link, " ")
	if !named { // Older kernels leave SDR unnamed.
		signalling = laneSpeeds[0]
	}
	widthBit, speedBit := slices.Index(laneCounts, lanes), slices.Index(laneSpeeds, signalling)
	if widthBit < 0 || speedBit < 0 {
		return 0, 0, fmt.Errorf(`%.60q is not a rate such as "100 Gb/sec (4X EDR)"`, p.Rate)
	}
	return 1 << widthBit, 1 << speedBit, nil
}

// LinkLayer is the kernel's word for what carries a port's packets.
func (a Adapter) LinkLayer(port Port) string {
	switch {
	case port.Transport == InfiniBand:
		return "InfiniBand"
	case a.NodeType == Unspecified:
		return "Unknown"
	default:
		return "Ethernet"
	}
}
