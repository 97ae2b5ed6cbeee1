#!/bin/sh
# Wraps rustc, and leaves the tests' own code unoptimised, which no profile can say. Their time is spent in the crates.
# Except that the minimiser's tests bring their own likelihoods.
[ "${CARGO_PKG_NAME-}" != hadrix-minimize ] || exec "$@"
case " $* " in *" --test "*) exec "$@" -Copt-level=0 ;; esac
exec "$@"
