# Measures the fitter.

# timed LABEL KEYS ARGUMENT...: a row with the wall time of a command, its peak memory and these values of its JSON.
timed() {
    label=$1 keys=$2 values=''
    shift 2
    [ "$device" = cuda ] || set -- "$@" --threads 1
    start=$(now)
    with_peak "$hadrix" "$@" --device "$device" --json >"$result" || die "hadrix $* failed on $device"
    seconds=$(calc %.2f "$(now) - $start")
    for key in $keys; do values="${values:+$values, }$key $(calc %.3g "$(value "$key")")"; done
    read -r peak <"$work/peak" || peak=0
    echo "| $label | $seconds | $((peak / 1024)) | $values |"
}

# cold COMMAND...: with no kernel compiled before, also not in the driver's own cache.
cold() (
    rm -rf "$HADRIX_CACHE_DIR"
    export CUDA_CACHE_DISABLE=1
    "$@"
)

# 50 categories of one form, with 200 parameters and 10,000 events each.
categories() {
    awk 'BEGIN {
        print "observables.x.range = [0, 10]\nfit.extended = true\nparameters.mu.start = 5\nparameters.s0 = 0.5"
        for (i = 0; i < 50; i++) {
            if (i) printf "parameters.s%d = { start = 0.5, limits = [0.1, 2] }\n", i
            printf "parameters.n%d.start = 4000\nparameters.b%d.start = 6000\nparameters.l%d.start = -0.2\n", i, i, i
            printf "categories.c%d.model = \"n%d * gaussian(x, mu, s%d) + b%d * exponential(x, l%d)\"\n", i, i, i, i, i
        }
    }' >"$work/categories.toml"
    "$hadrix" generate "$work/categories.toml" -o "$work/categories.csv" >/dev/null || die "cannot generate events"
    cold timed "Fit of 50 categories and 200 parameters, cold cache" "timing.compile timing.minimize calls" \
        fit "$work/categories.toml" "$work/categories.csv" --generated
}

# toys COUNT CACHE
toys() {
    timed "$(grouped "$1") toys of \`peak\` with 2,000 events, $2 cache" \
        "timing.compile timing.run failed parameters.sigma.pull_mean parameters.sigma.pull_width" \
        toys "$here/peak.toml" --toys "$1" --events 2000 --set f=0.3 --set mu=5280 --set sigma=20 --set lam=-0.003
}

commands() {
    printf '\n| A whole command on %s | Seconds | Peak MiB | From its JSON |\n|---|---|---|---|\n' "$device"
    if [ "$device" = cuda ]; then count=100000; else count=1000; fi
    cold toys "$count" cold && toys "$count" warm && toys $((10 * count)) warm && categories || exit 1
}

# Prints Markdown tables for each of $devices. RooFit fits the same events right after the CPU has.
measure_fit() {
    for device in $devices; do
        echo
        "$bin/fit_speed" "$device" "$work" || die "the fits failed on $device"
        [ "$device" = cpu ] || { commands && continue; }
        if python3 -c 'import ROOT, numpy' 2>/dev/null; then
            echo
            python3 "$here/roofit.py" "$work" || die "the fits failed in RooFit"
        else
            skip "RooFit, because python3 cannot import ROOT and numpy"
        fi
        commands
    done
}
