name: Rust
description: Installs the oldest supported Rust, so that a new Clippy or rustdoc cannot fail an unchanged tree
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal
        echo "RUSTUP_TOOLCHAIN=$version" >> "$GITHUB_ENV"
