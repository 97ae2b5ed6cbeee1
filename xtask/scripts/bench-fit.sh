# Measures the fitter.

peak_truth='--set f=0.3 --set mu=5280 --set sigma=20 --set lam=-0.003'
tails_truth='--set f1=0.3 --set f2=0.1 --set mu=5280 --set s1=15 --set alpha=1.5 --set s2=35 --set lam=-0.003'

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
        toys "$here/peak.toml" --toys "$1" --events 2000 $peak_truth
}

# start_to_exit RUNS: the median seconds of a fit of `peak` to the Parquet file, each run under the command $before.
start_to_exit() {
    for _ in $(seq "$1"); do
        start=$(now)
        "$before" "$hadrix" fit "$here/peak.toml" "$work/peak.parquet" --device "$device" --json >"$result" ||
            die "hadrix fit failed on $device"
        calc '%.3f\n' "$(now) - $start"
    done >"$work/times"
    sort -g "$work/times" | sed -n "$((($1 + 1) / 2))p"
}

# Like a user's first run, it may use all threads.
from_parquet() {
    "$hadrix" generate "$here/peak.toml" -o "$work/peak.parquet" --events 1000000 $peak_truth >/dev/null ||
        die "cannot generate events"
    before=cold && with_cold=$(start_to_exit 3) && before='command' && with_warm=$(start_to_exit 5) || exit 1
    echo "| Fit of \`peak\` to 10^6 events from Parquet, warm cache; cold | $with_warm; $with_cold | | |"
}

# generate_ten_million MODEL SETTINGS
generate_ten_million() {
    "$hadrix" generate "$here/$1.toml" -o "$work/$1.parquet" --events 10000000 $2 >/dev/null ||
        die "cannot generate events"
}

# Whole fits of `tails` to 10^7 events, on more and more threads.
fit_threads() {
    generate_ten_million tails "$tails_truth"
    for threads in $(thread_counts); do
        "$hadrix" fit "$here/tails.toml" "$work/tails.parquet" --device cpu --threads "$threads" --json >"$result" ||
            die "hadrix fit failed on $threads threads"
        echo "| Fit of \`tails\` to 10^7 events, ms | $threads | $(calc %.0f "1e3 * $(value timing.minimize)") |"
    done
}

commands() {
    printf '\n| A whole command on %s | Seconds | Peak MiB | From its JSON |\n|---|---|---|---|\n' "$device"
    if [ "$device" = cuda ]; then count=100000; else count=1000; fi
    from_parquet && cold toys "$count" cold && toys "$count" warm && toys $((10 * count)) warm && categories || exit 1
}

# peer NAME MODULES SCRIPT ARGUMENT...: runs a peer's script, if python3 has its modules.
peer() {
    name=$1 modules=$2 script=$3
    shift 3
    if python3 -c "import $modules" 2>/dev/null; then
        echo
        python3 "$here/$script" "$@" || skip "$name on $device, because its script failed"
    else
        skip "$name on $device, because python3 cannot import $modules"
    fi
}

# Prints Markdown tables for each of $devices. The peers fit the same events right after hadrix has.
measure_fit() {
    for device in $devices; do
        echo
        "$bin/fit_speed" "$device" "$work" || die "the fits failed on $device"
        chart fit Events 'Whole fit [ms]' <"$work/sizes.tsv"
        [ "$device" = cuda ] || peer RooFit 'ROOT, numpy' roofit.py "$work"
        peer JAX 'jax, iminuit' jax_fit.py "$work" "$device"
        commands
    done
}
