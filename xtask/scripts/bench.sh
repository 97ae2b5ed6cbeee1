# Runs the benchmarks. xtask sets `default_device` and `default_part`.
usage='usage: run.sh [cpu|cuda|all] [trigger|fit|tables|all]'

started=$(now)
unset HADRIX_SEPARATE_BUFFERS

skip() { echo "Skipped $*." >>"$work/notes"; }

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
fit) measure_fit ;;
tables) measure_tables ;;
all) measure_trigger && measure_fit && measure_tables ;;
*) die "$usage" ;;
esac
[ ! -e "$work/notes" ] || cat "$work/notes"
echo "Measured in $(calc %.0f "$(now) - $started") s." >&2
