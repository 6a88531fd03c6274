package topology

// DeviceVerbs is what ibv_query_device_ex tells of an adapter. The keys are the
// names of its fields.
type DeviceVerbs struct {
	DeviceLimits `yaml:",inline"`

	CompletionVectors uint32 `yaml:"num_comp_vectors,omitempty"`
	ExtendedFlags     Hex64  `yaml:"device_cap_flags_ex,omitempty"`
	TimestampMask     Hex64  `yaml:"completion_timestamp_mask,omitempty"`
	CoreClock         uint64 `yaml:"hca_core_clock,omitempty"`
	GeneralODP        Hex64  `yaml:"general_odp_caps,omitempty"`
	RCODP             Hex32  `yaml:"rc_odp_caps,omitempty"`
	UCODP             Hex32  `yaml:"uc_odp_caps,omitempty"`
	UDODP             Hex32  `yaml:"ud_odp_caps,omitempty"`
	XRCODP            Hex32  `yaml:"xrc_odp_caps,omitempty"`
	RawPacket         Hex32  `yaml:"raw_packet_caps,omitempty"`

	// RefusedQPs lists those of QPTypes that the adapter will not create.
	RefusedQPs []string `yaml:"refused_qp_types,omitempty,flow"`
}

// QPTypes is indexed by the verbs number of each common type of queue pair.
var QPTypes = []string{2: "rc", "uc", "ud"}

// DeviceLimits has the layout that the kernel's reply and libibverbs' struct
// ibv_device_attr share, so it is read and written as bytes. Keep the order.
type DeviceLimits struct {
	MaxMRSize             Hex64  `yaml:"max_mr_size,omitempty"`
	PageSizes             Hex64  `yaml:"page_size_cap,omitempty"`
	VendorID              Hex32  `yaml:"vendor_id,omitempty"`
	VendorPartID          uint32 `yaml:"vendor_part_id,omitempty"`
	HardwareVersion       Hex32  `yaml:"hw_ver,omitempty"`
	MaxQP                 uint32 `yaml:"max_qp,omitempty"`
	MaxQPWR               uint32 `yaml:"max_qp_wr,omitempty"`
	Flags                 Hex32  `yaml:"device_cap_flags,omitempty"`
	MaxSGE                uint32 `yaml:"max_sge,omitempty"`
	MaxSGERead            uint32 `yaml:"max_sge_rd,omitempty"`
	MaxCQ                 uint32 `yaml:"max_cq,omitempty"`
	MaxCQE                uint32 `yaml:"max_cqe,omitempty"`
	MaxMR                 uint32 `yaml:"max_mr,omitempty"`
	MaxPD                 uint32 `yaml:"max_pd,omitempty"`
	MaxQPReadAtomic       uint32 `yaml:"max_qp_rd_atom,omitempty"`
	MaxEEReadAtomic       uint32 `yaml:"max_ee_rd_atom,omitempty"`
	MaxResponderAtomic    uint32 `yaml:"max_res_rd_atom,omitempty"`
	MaxQPInitiatorAtomic  uint32 `yaml:"max_qp_init_rd_atom,omitempty"`
	MaxEEInitiatorAtomic  uint32 `yaml:"max_ee_init_rd_atom,omitempty"`
	Atomics               uint32 `yaml:"atomic_cap,omitempty"`
	MaxEE                 uint32 `yaml:"max_ee,omitempty"`
	MaxRDD                uint32 `yaml:"max_rdd,omitempty"`
	MaxMW                 uint32 `yaml:"max_mw,omitempty"`
	MaxRawIPv6QP          uint32 `yaml:"max_raw_ipv6_qp,omitempty"`
	MaxRawEthertypeQP     uint32 `yaml:"max_raw_ethy_qp,omitempty"`
	MaxMulticastGroups    uint32 `yaml:"max_mcast_grp,omitempty"`
	MaxMulticastAttach    uint32 `yaml:"max_mcast_qp_attach,omitempty"`
	MaxAllMulticastAttach uint32 `yaml:"max_total_mcast_qp_attach,omitempty"`
	MaxAH                 uint32 `yaml:"max_ah,omitempty"`
	MaxFMR                uint32 `yaml:"max_fmr,omitempty"`
	MaxMapsPerFMR         uint32 `yaml:"max_map_per_fmr,omitempty"`
	MaxSRQ                uint32 `yaml:"max_srq,omitempty"`
	MaxSRQWR              uint32 `yaml:"max_srq_wr,omitempty"`
	MaxSRQSGE             uint32 `yaml:"max_srq_sge,omitempty"`
	MaxPKeys              uint16 `yaml:"max_pkeys,omitempty"`
	AckDelay              uint8  `yaml:"local_ca_ack_delay,omitempty"`
}

// MTUs is indexed by the verbs number of each packet size.
var MTUs = []int{0, 256, 512, 1024, 2048, 4096}

// PortVerbs is what ibv_query_port tells of a port and sysfs does not.
type PortVerbs struct {
	MaxMTU         int   `yaml:"max_mtu,omitempty"` // in bytes
	ActiveMTU      int   `yaml:"active_mtu,omitempty"`
	MaxMessage     Hex32 `yaml:"max_msg_sz,omitempty"`
	MaxVL          uint8 `yaml:"max_vl_num,omitempty"`
	SubnetTimeout  uint8 `yaml:"subnet_timeout,omitempty"`
	InitTypeReply  uint8 `yaml:"init_type_reply,omitempty"`
	Flags          uint8 `yaml:"flags,omitempty"`
	MoreCapability Hex16 `yaml:"port_cap_flags2,omitempty"`
}
