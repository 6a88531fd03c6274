version: "2"
run:
  build-tags: [release]
linters:
  default: standard
  enable: [copyloopvar, depguard, durationcheck, errorlint, intrange, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    # Imports run one way: cmd, then suites, fixtures and containers, then harness.
    depguard:
      rules:
        harness:
          files: ["**/harness/**", "!$test"]
          deny: [{pkg: rdmacheck/suites}, {pkg: rdmacheck/fixtures}, {pkg: rdmacheck/containers}]
        suites:
          files: ["**/suites/**", "!$test"]
          deny: [{pkg: rdmacheck/fixtures}, {pkg: rdmacheck/containers}]
        machines:
          files: ["**/fixtures/**", "**/containers/**", "!$test"]
          deny: [{pkg: rdmacheck/suites}]
    staticcheck:
      dot-import-whitelist: [github.com/onsi/gomega, github.com/onsi/gomega/gstruct, github.com/onsi/ginkgo/v2]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: unused-parameter
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
