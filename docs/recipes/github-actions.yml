name: rdmacheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build the packages into debs/
        run: ci/build-debs.sh debs
      - name: Allow the user namespaces that simulated machines are made of
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compare with the archive's packages
        env:
          RUNNER: ${{ vars.RDMACHECK_IMAGE }}
        run: >-
          docker run --rm --user "$(id -u):$(stat -c %g /var/run/docker.sock)"
          --volume /var/run/docker.sock:/var/run/docker.sock --volume "$PWD:/work"
          "$RUNNER" ci/gate.sh bookworm debs
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: rdmacheck
          path: reports
