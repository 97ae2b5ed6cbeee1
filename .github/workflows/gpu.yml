name: GPU

# Not for pull requests: their code would run on the runner's machine.
on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      bench:
        description: Run the benchmarks too
        type: boolean

permissions:
  contents: read

concurrency:
  group: gpu

jobs:
  test:
    # It needs rustup, a C++ compiler, NVIDIA's driver and NVRTC; see docs/development.md.
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/rust
      - run: cargo xtask test-gpu
      - if: inputs.bench
        shell: bash
        run: cargo xtask bench --device cuda | tee "$GITHUB_STEP_SUMMARY"
