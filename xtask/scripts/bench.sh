# Runs the benchmarks. xtask sets `default_device`, `default_part` and `has_mpi`.
usage='usage: run.sh [cpu|cuda|all] [trigger|files|fit|threads|ranks|tables|all]'

started=$(now)
unset HADRIX_SEPARATE_BUFFERS

skip() { echo "Skipped $*." >>"$work/notes"; }

# chart NAME X_LABEL Y_LABEL: draws the rows on standard input, for $device.
chart() {
    [ "$device" = cuda ] && title=${gpu%%,*} || title='One CPU thread'
    mkdir -p "$here/charts" && "$bin/size_chart" "$title" "$2" "$3" >"$here/charts/$1-$device.svg" ||
        die "cannot draw a chart in $here/charts"
    echo "The chart of time against size is $here/charts/$1-$device.svg." >>"$work/notes"
}

# Prints 1, 2, 4 and so on, up to the number of cores.
thread_counts() { awk -v cores="$(nproc)" 'BEGIN { for (n = 1; n <= cores; n *= 2) print n }'; }

measure_threads() {
    printf '\n| On the CPU | Threads | |\n|---|---|---|\n'
    trigger_threads && fit_threads
}

measure_tables() {
    if python3 -c 'import uproot, pyarrow' 2>/dev/null; then
        echo
        python3 "$here/table_speed.py" "$bin/read_speed" "$work" || die "the tables were not read"
    else
        skip "the tables, because python3 cannot import uproot and pyarrow"
    fi
}

devices=${1:-$default_device}
case $devices in
cpu) ;;
cuda) [ -n "$gpu" ] || die "cannot measure a GPU, because $no_gpu" ;;
all) if [ -n "$gpu" ]; then devices='cpu cuda'; else devices=cpu && skip "the GPU, because $no_gpu"; fi ;;
*) die "$usage" ;;
esac
case ${2:-$default_part} in
trigger) measure_trigger ;;
files) measure_files ;;
fit) measure_fit ;;
threads) measure_threads ;;
ranks) measure_ranks ;;
tables) measure_tables ;;
all) measure_trigger && measure_files && measure_fit && measure_threads && measure_ranks && measure_tables ;;
*) die "$usage" ;;
esac
[ ! -e "$work/notes" ] || cat "$work/notes"
echo "Measured in $(calc %.0f "$(now) - $started") s." >&2
