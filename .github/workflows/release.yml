name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    # An older C library, so that the program runs on more systems.
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/rust
      - name: Check that the tag is the version
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          test "v$version" = "$GITHUB_REF_NAME"
      - run: cargo xtask package
      - name: Build the archive
        run: |
          name=hadrix-$GITHUB_REF_NAME-x86_64-linux
          cargo install --locked --no-track --path crates/hadrix --root "$name"
          hadrix=$PWD/$name/bin/hadrix
          cp README.md LICENSE-* "$name"
          mkdir -p "$name"/share/{man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d} dist
          "$hadrix" manual > "$name/share/man/man1/hadrix.1"
          "$hadrix" completions bash > "$name/share/bash-completion/completions/hadrix"
          "$hadrix" completions zsh > "$name/share/zsh/site-functions/_hadrix"
          "$hadrix" completions fish > "$name/share/fish/vendor_completions.d/hadrix.fish"
          tar -czf "dist/$name.tar.gz" "$name"
          cd dist && sha256sum "$name.tar.gz" > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/rust
      - run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
