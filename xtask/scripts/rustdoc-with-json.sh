#!/bin/sh
# Stands in for rustdoc, and writes JSON beside the pages. That format is unstable, and unlocking it for all of Cargo
# would build every dependency again.
set -e
rustdoc "$@"
case " $* " in *" --crate-name "*)
    RUSTC_BOOTSTRAP=1 rustdoc "$@" -Zunstable-options --output-format json
esac
