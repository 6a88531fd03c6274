package libdat

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
)

// assertions is C source that compiles only if the binding agrees with the headers.
type assertions struct{ strings.Builder }

func (a *assertions) equal(expression string, value any) {
	fmt.Fprintf(a, "_Static_assert((unsigned long long)(%s) == %dULL, %q);\n", expression, value, expression)
}

// layout compares a struct's size, and the offset and size of each tagged field.
func (a *assertions) layout(cType string, goType reflect.Type) {
	a.equal("sizeof("+cType+")", goType.Size())
	for field := range goType.Fields() {
		member := field.Tag.Get("c")
		if field.Name == "_" {
			continue
		}
		a.equal(fmt.Sprintf("offsetof(%s, %s)", cType, member), field.Offset)
		if field.Name != "Versions" { // It spans four members.
			a.equal(fmt.Sprintf("sizeof(((%s *)0)->%s)", cType, member), field.Type.Size())
		}
	}
}

func named[T comparable](a *assertions, names map[T]string) {
	for value, name := range names {
		a.equal(name, value)
	}
}

func compiles(t *testing.T, source *assertions) (diagnostics string, ok bool) {
	t.Helper()
	testkit.Need(t, "gcc", "/usr/include/dat2/udat.h")
	gcc := exec.Command("gcc", "-fsyntax-only", "-include", "netinet/in.h", "-include", "dat2/udat.h", "-include", "dat2/dat_ib_extensions.h", "-x", "c", "-")
	gcc.Stdin = strings.NewReader(source.String())
	output, err := gcc.CombinedOutput()
	return string(output), err == nil
}

func TestStructsMatchTheHeaders(t *testing.T) {
	var source assertions
	for cType, value := range map[string]any{
		"DAT_PROVIDER_INFO":             ProviderInfo{},
		"DAT_IA_ATTR":                   IAAttr{},
		"DAT_PROVIDER_ATTR":             ProviderAttr{},
		"DAT_EVD_PARAM":                 EVDParam{},
		"DAT_EP_ATTR":                   EPAttr{},
		"DAT_CR_PARAM":                  CRParam{},
		"DAT_LMR_TRIPLET":               Segment{},
		"DAT_EVENT":                     Event{},
		"DAT_DTO_COMPLETION_EVENT_DATA": Completion{},
		"DAT_CR_ARRIVAL_EVENT_DATA":     Arrival{},
		"DAT_CONNECTION_EVENT_DATA":     ConnectionData{},
	} {
		source.layout(cType, reflect.TypeOf(value))
	}
	source.equal("sizeof(DAT_RMR_TRIPLET)", reflect.TypeFor[Segment]().Size())
	source.equal("offsetof(DAT_RMR_TRIPLET, rmr_context) - offsetof(DAT_LMR_TRIPLET, lmr_context)", 0)
	source.equal("sizeof(DAT_REGION_DESCRIPTION)", 16)

	diagnostics, ok := compiles(t, &source)
	NewWithT(t).Expect(ok).To(BeTrue(), diagnostics)
}

func TestConstantsMatchTheHeaders(t *testing.T) {
	var source assertions
	named(&source, returnNames)
	named(&source, eventNames)
	named(&source, stateNames)
	named(&source, statusNames)
	for expression, value := range map[string]any{
		"DAT_CLASS_ERROR":             ClassError,
		"DAT_TYPE_MASK":               typeMask,
		"DAT_SUBTYPE_MASK":            subtypeMask,
		"DAT_NAME_NOT_REGISTERED":     NameNotRegistered,
		"DAT_MAJOR_NOT_FOUND":         MajorNotFound,
		"DAT_MINOR_NOT_FOUND":         MinorNotFound,
		"DAT_THREAD_SAFETY_NOT_FOUND": ThreadSafetyNotFound,
		"DAT_CLOSE_ABRUPT_FLAG":       Abrupt,
		"DAT_CLOSE_GRACEFUL_FLAG":     Graceful,
		"DAT_EVD_SOFTWARE_FLAG":       SoftwareStream,
		"DAT_EVD_CR_FLAG":             RequestStream,
		"DAT_EVD_DTO_FLAG":            DTOStream,
		"DAT_EVD_CONNECTION_FLAG":     ConnectionStream,
		"DAT_OPTIMAL_ALIGNMENT":       OptimalAlignment,
		"DAT_TIMEOUT_INFINITE":        Forever.Microseconds(),
		"DAT_IA_FIELD_ALL":            iaFieldAll,
		"DAT_PROVIDER_FIELD_ALL":      providerFieldAll,
		"DAT_EVD_FIELD_ALL":           evdFieldAll,
		"DAT_CR_FIELD_ALL":            crFieldAll,
		"DAT_MEM_PRIV_ALL_FLAG":       memPrivAll,

		"DAT_QOS_BEST_EFFORT | DAT_CONNECT_DEFAULT_FLAG | DAT_PSP_CONSUMER_FLAG | DAT_SERVICE_TYPE_RC": defaultFlags,
		"DAT_MEM_TYPE_VIRTUAL | DAT_VA_TYPE_VA | DAT_COMPLETION_DEFAULT_FLAG":                          defaultFlags,
	} {
		source.equal(expression, value)
	}

	diagnostics, ok := compiles(t, &source)
	NewWithT(t).Expect(ok).To(BeTrue(), diagnostics)
}

func TestAWrongLayoutIsNoticed(t *testing.T) {
	var source assertions
	source.layout("DAT_LMR_TRIPLET", reflect.TypeFor[struct {
		Address Pointer `c:"virtual_address"`
		Context uint32  `c:"lmr_context"`
		Length  uint32  `c:"segment_length"`
	}]())

	diagnostics, ok := compiles(t, &source)
	g := NewWithT(t)
	g.Expect(ok).To(BeFalse())
	g.Expect(diagnostics).To(ContainSubstring("offsetof(DAT_LMR_TRIPLET, lmr_context)"))
}
