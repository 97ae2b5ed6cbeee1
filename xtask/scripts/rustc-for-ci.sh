#!/bin/sh
# Wraps rustc, and leaves the tests' own code unoptimised, which no profile can say. Their time is spent in the crates.
case " $* " in *" --test "*) exec "$@" -Copt-level=0 ;; esac
exec "$@"
