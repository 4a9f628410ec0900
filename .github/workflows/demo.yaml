# Hosted runners have Docker, so this is the run that covers kind.
name: demo

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      matrix:
        node: ['20.19', '24']
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      # For kind, kubectl and helm, where the runner lacks them.
      - uses: mamba-org/setup-micromamba@v2
      - run: make demo
      - name: Show the cluster
        if: failure()
        run: |
          eval "$(make -s env)"
          kubectl get pods,roost --all-namespaces
          kubectl logs --namespace roost-system --selector app.kubernetes.io/name=roost --prefix --tail 200
      - run: make cluster-down
