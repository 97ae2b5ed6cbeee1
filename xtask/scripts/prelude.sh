#!/bin/sh
# Written by `cargo xtask`. Needs the files beside it, a POSIX shell, awk, gzip and coreutils.
set -u
export LC_ALL=C

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 1
lines=$here/velo_lines.toml
data=$here/data

work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
# Nothing that an earlier run compiled is used, and nothing is left behind.
export HADRIX_CACHE_DIR="$work/cache"

die() {
    echo "error: $*" >&2
    exit 1
}

bin=$work/bin hadrix=$work/bin/hadrix
{ cp -R "$here/bin" "$bin" && gzip -d "$bin"/*.gz && chmod +x "$bin"/*; } || die "cannot unpack the programs into $work"

now() { date +%s.%N; }

# calc FORMAT EXPRESSION: prints the value of an awk expression.
calc() { awk "BEGIN { printf \"$1\", ($2) }"; }

# field FILE A.B.C: prints a value of the program's JSON, which has one on each line. Fails if it is absent or null.
field() {
    awk -v wanted="$2" '
        match($0, /^ *"[^"]*": /) {
            value = substr($0, RLENGTH + 1)
            depth = (index($0, "\"") - 1) / 2
            split($0, quoted, "\"")
            path[depth] = (depth > 1 ? path[depth - 1] "." : "") quoted[2]
            sub(/,$/, "", value)
            if (path[depth] != wanted || value == "null") next
            gsub(/^"|"$/, "", value)
            print value
            found = 1
            exit
        }
        /^ *[{[]$/ { path[(length($0) - 1) / 2] = path[(length($0) - 1) / 2 - 1] }
        END { exit !found }' "$1"
}

# simulate NAME EVENTS [OPTION...]: writes $work/NAME.mdf.
simulate() {
    simulated=$work/$1.mdf
    shift
    "$hadrix" simulate --device cpu -o "$simulated" --events "$@" >/dev/null || die "cannot simulate $simulated"
}

"$hadrix" devices --json >"$work/devices.json" || die "$hadrix does not run on this machine"
# The name of the GPU, or else the reason why there is none.
gpu='' no_gpu=''
if [ "$(field "$work/devices.json" device)" = cuda ]; then
    gpu="$(field "$work/devices.json" gpus.name), NVRTC $(field "$work/devices.json" nvrtc.version)"
else
    no_gpu=$(field "$work/devices.json" fallback)
fi
