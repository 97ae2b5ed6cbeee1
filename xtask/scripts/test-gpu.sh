# Tests the GPU. xtask sets `tests`, the names of the test executables.
#
# Usage: run.sh [PATTERN]    runs only the steps whose names match this extended regular expression

pattern=${1:-.}
# A kernel that hangs must not take the remaining steps with it.
limit=${HADRIX_STEP_SECONDS:-120}
started=$(now)
ran=0 failed=0

[ -n "$gpu" ] || die "these tests need a GPU, but $no_gpu"
echo "Testing on $gpu"

export HADRIX_TEST_GPU=1 HADRIX_TEST_BIN="$hadrix" HADRIX_TEST_DATA="$data"
unset HADRIX_SEPARATE_BUFFERS

wanted() { printf '%s\n' "$1" | grep -Eq -- "$pattern"; }

# report NAME SECONDS VERDICT
report() { printf '%-28s %6.1f s  %s\n' "$@" | tee -a "$work/table"; }

limited() { timeout -k 5 "$limit" "$@"; }

# marking COMMAND...: the busiest events are marked, which is no failure.
marking() {
    "$@"
    code=$?
    [ "$code" -eq 3 ] || return "$code"
}

# step NAME COMMAND...: shows the output of a failure, but of a success only the counts and what it skipped.
step() {
    name=$1
    shift
    wanted "$name" || return 0
    ran=$((ran + 1))
    start=$(now)
    ("$@") >"$work/log" 2>&1 </dev/null
    status=$?
    seconds=$(calc %f "$(now) - $start")
    if [ "$status" -eq 0 ]; then
        report "$name" "$seconds" ok
        grep -E 'SKIPPED|^test result|SUMMARY' "$work/log" | sed 's/^/    /'
        return
    fi
    failed=$((failed + 1))
    case $status in
    124) report "$name" "$seconds" "FAILED: over $limit s; HADRIX_STEP_SECONDS allows more" ;;
    *) report "$name" "$seconds" "FAILED with status $status" ;;
    esac
    awk '{ line[NR] = $0 } END {
        for (n = 1; n <= NR; n++) if (n <= 40 || n > NR - 40) print "    " line[n]; else if (n == 41) print "    ..."
    }' "$work/log"
}

# same_bytes LAYOUT: the GPU must write what the CPU writes, and that must be something.
same_bytes() {
    for device in cpu cuda; do
        marking limited "$hadrix" trigger "$work"/many-*.mdf "$work"/few-*.mdf --config "$lines" --layout "$1" \
            --device "$device" -o "$work/$device.out" --dump "$work/$device.jsonl" --json >"$work/result.json" || return
        [ "$(field "$work/result.json" written)" -gt 0 ] || die "$device selected no event"
    done
    cmp "$work/cpu.out" "$work/cuda.out" && cmp "$work/cpu.jsonl" "$work/cuda.jsonl"
}

# same_from_mep FEED: likewise from MEP files, which the CPU gets in parts.
same_from_mep() {
    for way in "cpu --feed parts" "cuda --feed $1"; do
        marking limited "$hadrix" trigger "$work/many.mep" "$work/few.mep" --config "$lines" --device $way \
            -o "$work/${way%% *}.out" --json >"$work/result.json" || return
    done
    whole=$(field "$work/result.json" fed_whole)
    if [ "$1" = whole ]; then [ "$whole" -gt 0 ]; else [ "$whole" -eq 0 ]; fi || die "$whole events were fed whole"
    [ -s "$work/cpu.out" ] && cmp "$work/cpu.out" "$work/cuda.out"
}

# under TOOL COMMAND...
under() {
    tool=$1
    shift
    if [ "$tool" = initcheck ]; then
        # Separate buffers start filled, which would blind it. And results are copied back before their length
        # is known, so a copy may cover memory that nothing wrote. Every read by a kernel is still checked.
        set -- --check-api-memory-access no "$@"
    else
        export HADRIX_SEPARATE_BUFFERS=1
    fi
    limited "$sanitizer" --tool "$tool" --error-exitcode 99 --print-limit 5 "$@"
}

sanitizer=''
for candidate in compute-sanitizer "${CUDA_HOME:-/usr/local/cuda}/bin/compute-sanitizer"; do
    sanitizer=$(command -v "$candidate") && break
done

# Lines that need every kernel.
{ "$hadrix" trigger --print-config && cat "$lines"; } >"$work/lines.toml" || die "cannot print the default lines"
printf '%s\n' '[lines.VeloUt]' 'on = "velo_ut_tracks"' 'select = "pt > 1.5 GeV"' >>"$work/lines.toml"
lines=$work/lines.toml

seed=0
for banks in super-pixels retina; do
    simulate "many-$banks" 600 --velo-banks "$banks" --seed $((seed += 1)) --signal d0 --signal-fraction 0.2
    simulate "few-$banks-usual" 12 --velo-banks "$banks" --seed $((seed += 1)) --pile-up 4 --signal jpsi
    simulate "many-$banks-busy" 1 --velo-banks "$banks" --seed $((seed += 1)) --pile-up 70
    simulate "few-$banks-busy" 1 --velo-banks "$banks" --seed $((seed += 1)) --pile-up 70 --velo-only
    simulate "few-$banks-empty" 1 --velo-banks "$banks" --pile-up 0
done

for amount in many few; do
    "$hadrix" convert "$work/$amount"-*.mdf "$work/$amount.mep" --packing 700 >/dev/null || die "cannot convert to MEP"
done

# A branch, a product, a numerical integral, and an event count that leaves the last block partial.
cat >"$work/model.toml" <<'MODEL'
observables = { x = { range = [0, 10] }, y = { range = [0, 1] } }
parameters = { f = { start = 0.4, limits = [0, 1] }, mu = { start = 5 }, c = { start = 0.2 } }
fit.model = """f * if(y < 0.5, gaussian(x, mu, 1), crystal_ball(x, mu, 0.5, 1.5)) * chebyshev(y, c)
    + (1 - f) * pdf(1 / (1 + x))"""
MODEL
"$hadrix" generate "$work/model.toml" --events 5001 -o "$work/events.csv" >/dev/null || die "cannot generate events"

# Drawn on the GPU with a condition and a weight from the data, and drawn on the host for bins.
cat >"$work/toys.toml" <<'MODEL'
observables = { x = { range = [0, 10], bins = 20 } }
parameters = { mu = { start = 5 } }
categories.events = { when = "y < 0.5", model = "gaussian(x, mu, 1 + y)", weight = "1 + y" }
categories.bins = { when = "y >= 0.5", model = "gaussian(x, mu, 2)", cost = "binned" }
MODEL

# Cached waves, of which one changes and has slopes.
cat >"$work/decay.toml" <<'MODEL'
observables = { m12_sq = { range = [0, 3] }, m13_sq = { range = [0, 3] } }
parameters = { mass = { start = 0.775 }, a = { start = 0.7 } }
fit.model = "d"
[decays.d]
parent = 1.865
daughters = [0.135, 0.14, 0.14]
components.first = { shape = "breit_wigner", pair = 12, spin = 0, mass = "mass", width = 0.15 }
components.second = { shape = "flatte", pair = 23, mass = 0.97, coupling = 0.2, ratio = 4, coefficient = ["a", 0] }
MODEL
"$hadrix" generate "$work/decay.toml" --events 1001 -o "$work/decay.csv" >/dev/null || die "cannot generate a decay"

for test in $tests; do
    step "tests $test" limited "$bin/test-$test"
done
step "failed kernel" limited "$bin/test-container" --ignored failure::
for layout in allen mep; do
    step "cpu equals gpu $layout" same_bytes "$layout"
done
for feed in parts whole; do
    step "cpu equals gpu $feed" same_from_mep "$feed"
done
if [ -n "$sanitizer" ]; then
    for tool in memcheck racecheck initcheck synccheck; do
        for layout in allen mep; do
            # The last batch is partial, and one of the two streams uses its buffers again.
            step "$tool $layout" under "$tool" "$hadrix" trigger "$work"/few-*.mdf --config "$lines" \
                --layout "$layout" --device cuda --batch 12 --threads 2 -o "$work/sanitized.out"
        done
        step "$tool whole" under "$tool" "$hadrix" trigger "$work/few.mep" --config "$lines" \
            --feed whole --device cuda --batch 12 --threads 2 -o "$work/sanitized.out"
        for engine in fused table; do
            step "$tool $engine" under "$tool" "$hadrix" fit "$work/model.toml" "$work/events.csv" \
                --engine "$engine" --device cuda
            step "$tool $engine decay" under "$tool" "$hadrix" fit "$work/decay.toml" "$work/decay.csv" \
                --engine "$engine" --device cuda
        done
        step "$tool toys" under "$tool" "$hadrix" toys "$work/toys.toml" --toys 40 --events 700 --threads 2 \
            --conditions "$work/events.csv" --device cuda
    done
    # The sanitizer all but stops when several threads load modules and free memory at once.
    alone=--test-threads=1
    step "memcheck container" under memcheck "$bin/test-container" $alone --skip nvrtc
    step "racecheck container" under racecheck "$bin/test-container" $alone reports::
    # Under it, the largest events would take minutes.
    step "memcheck reconstruction" under memcheck "$bin/test-reconstruction" $alone \
        --skip most_hits_allowed --skip piled_up --skip twenty_times --skip objects::limits::event_with_ten
else
    report compute-sanitizer 0 "SKIPPED: it is neither on PATH nor in CUDA_HOME"
fi

[ "$ran" -gt 0 ] || die "no step that can run here matches '$pattern'"
echo
grep -v ' ok$' "$work/table"
echo "$((ran - failed)) of $ran steps passed in $(calc %.0f "$(now) - $started") s"
[ "$failed" -eq 0 ]
