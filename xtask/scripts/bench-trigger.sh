# Measures the trigger.

sample=$data/raw/upgrade_mc_minbias_scifi_v5.mdf
geometry=$data/detector
velo_200=$data/velo-200
result=$work/result.json
# That of `hadrix simulate`.
usual_pile_up=7
size_factors='0.1 0.3 1 2 3 10'

# present FILE: whether this input and its geometry are in the bundle.
present() { [ -e "$1" ] && [ -e "$geometry/velo_geometry.bin" ]; }

# row LABEL VALUE: an entry in the column of $device.
row() {
    printf '%s\t%s\t%s\n' "$device" "$1" "$2" >>"$work/rows"
    echo "$device: $1: $2" >&2
}

# value KEY: of the last run. Use it in an assignment, and exit if that fails.
value() { field "$result" "$1" || die "the result has no $1"; }

grouped() { calc %.0f "$1" | sed -e :more -e 's/\([0-9]\)\([0-9]\{3\}\)\(,\|$\)/\1,\2\3/' -e 't more'; }

# trigger ARGUMENT...: runs on $device, under the command $wrapper, and leaves its JSON in $result.
wrapper='command' threads=1
trigger() {
    [ "$device" = cuda ] || set -- "$@" --threads "$threads"
    # Status 3 is for marked events, which the busiest of many simulated ones may be.
    "$wrapper" "$hadrix" trigger "$@" --config "$lines" --device "$device" --json >"$result" || [ $? -eq 3 ] ||
        die "hadrix trigger $* failed on $device"
}

use_standard_lines() {
    lines=$work/standard.toml
    "$hadrix" trigger --print-config >"$lines" || die "cannot print the default lines"
}

# throughput LABEL EVENTS ARGUMENT...: a run under a second does not count, but its $rate sets the next one's length.
throughput() {
    label=$1 events=$2 rates=''
    shift 2
    counted=0 tries=0
    while [ "$counted" -lt 3 ]; do
        [ $((tries += 1)) -le 12 ] || die "$label: the rate varies too much for three runs of a second"
        trigger "$@" --repeat "$(calc %.0f "int(1.15 * $rate / $events) + 1")"
        rate=$(value events_per_second) && seconds=$(value timing.run) || exit 1
        if [ "$(calc %d "$seconds >= 1")" = 1 ]; then
            rates="$rates$rate\n" counted=$((counted + 1))
        fi
    done
    printf %b "$rates" | sort -g >"$work/rates"
    { read -r low && read -r median && read -r high; } <"$work/rates"
    row "Events/s, $label" "$(grouped "$median") ($(grouped "$low") to $(grouped "$high"))"
}

# once EVENTS ARGUMENT...: sets $rate from one run of at least half a second.
once() {
    events=$1 seconds=0
    shift
    while [ "$(calc %d "$seconds < 0.5")" = 1 ]; do
        trigger "$@" --repeat "$(calc %.0f "int(0.7 * $rate / $events) + 1")"
        rate=$(value events_per_second) && seconds=$(value timing.run) || exit 1
    done
}

# sizes NAME FACTOR...: adds the time of an event against the number of its collisions to $work/sizes.tsv. $rate is
# roughly that at the usual number.
sizes() {
    name=$1 usual=$rate cell=''
    shift
    for factor in "$@"; do
        events=$(calc %.0f "$factor <= 1 ? 1000 : 1000 / $factor")
        [ -e "$work/size-$factor.mdf" ] || simulate "size-$factor" "$events" --pile-up "$(calc %g "$usual_pile_up * $factor")"
        rate=$(calc %g "$factor <= 1 ? $usual * 2 : $usual / $factor ^ 3")
        once "$events" "$work/size-$factor.mdf"
        marked=$(calc %.0f "100 * $(value marked) / $(value events)")
        cell="${cell:+$cell; }$(grouped "$rate")$([ "$marked" = 0 ] || echo " ($marked% marked)")"
        printf '%s\t%s\t%s\n' "$name" "$factor" "$(calc %g "1e6 / $rate")" >>"$work/sizes.tsv"
    done
    row "Events/s, $name, at $* times the usual collisions" "$cell"
}

# stages: the time of an event in each stage of the last run.
stages() {
    for stage in $(awk -F '"' '/^    "stages"/ { on = 1 } /^    }/ { on = 0 } on && /^      "/ { print $2 }' "$result"); do
        row "Microseconds an event, $stage" "$(calc %.3g "1e6 * $(value "timing.stages.$stage.seconds") / $(value events)")"
    done
}

# percent LABEL KEY: a fraction in the last run.
percent() {
    fraction=$(value "$2") || exit 1
    row "$1" "$(calc %.2f "100 * $fraction")%"
}

physics() {
    trigger "$velo_200"/*.mdf --geometry "$geometry" --truth "$velo_200/truth"
    tracks=validation.velo_tracks
    percent "Efficiency on velo-200, velo" $tracks.categories.velo.efficiency
    percent "Efficiency on velo-200, long with p > 5 GeV" $tracks.categories.long_p_above_5_gev.efficiency
    percent "Ghosts on velo-200" $tracks.ghost_rate
    percent "Clones on velo-200, velo" $tracks.categories.velo.clone_rate
}

# start_up LABEL ARGUMENT...: the first job on $device, and the same again.
start_up() {
    label=$1
    shift
    rm -rf "$HADRIX_CACHE_DIR"
    for cache in cold warm; do
        start=$(now)
        (
            # NVRTC and the driver have a cache of their own.
            [ "$cache" = warm ] || export CUDA_CACHE_DISABLE=1
            trigger "$@" -o "$work/selected.mdf"
        ) || exit 1
        whole=$(calc %.3f "$(now) - $start")
        seconds=$(value timing.start_up) || exit 1
        row "Start-up (whole 10-event job), $label, $cache cache" "$(calc %.3f "$seconds") s ($whole s)"
    done
}

# with_peak COMMAND...: leaves its peak resident memory in $work/peak, in KiB, if that can be measured.
with_peak() {
    if env time -f %M -o "$work/peak" true 2>/dev/null; then
        env time -f %M -o "$work/peak" "$@"
        return
    fi
    "$@" &
    pid=$!
    # The lines about memory go when the process ends.
    while grep -E '^Vm(HWM|RSS):' "/proc/$pid/status" 2>/dev/null; do sleep 0.01; done |
        awk '$2 > peak { peak = $2 } END { if (peak) print peak }' >"$work/peak"
    wait "$pid"
}

# repeated FILE TIMES: prints the file so many times over.
repeated() {
    left=$2
    while [ $((left -= 1)) -ge 0 ]; do cat "$1" || return; done
}

# file_to_file LABEL FILE TIMES ARGUMENT...: from the page cache.
file_to_file() {
    label=$1 input=$work/long.${2##*.}
    repeated "$2" "$3" >"$input" && sync "$input" || die "no room in $work"
    shift 3
    for _ in 1 2 3; do
        trigger "$input" -o "$work/selected.mdf" "$@"
        bytes=$(value input_bytes) && seconds=$(value timing.run) && rate=$(value events_per_second) || exit 1
        echo "$(calc %.3f "$bytes / $seconds / 1e9") $rate"
    done >"$work/rates"
    sort -g "$work/rates" >"$work/sorted"
    { read -r low _ && read -r median rate && read -r high _; } <"$work/sorted"
    kept=$(calc %.1f "100 * $(value written) / $(value events)")
    row "GB/s, file to file, $label" "$median ($low to $high); $(grouped "$rate") events/s of $(grouped "$(value events)"), $kept% kept"
    rm -f "$input" "$work/selected.mdf"
}

# memory TIMES: the peak for the simulated events so many times over, and for ten times as many.
memory() {
    wrapper=with_peak peaks=''
    for times in "$1" $((10 * $1)); do
        trigger $(yes "$work/different.mdf" | head -n "$times") -o "$work/selected.mdf"
        events=$(value events) || exit 1
        if read -r peak <"$work/peak"; then
            peaks="${peaks:+$peaks; }$((peak / 1024)) MiB for $(grouped "$events") events"
        fi
    done
    wrapper='command'
    row "Peak host memory" "${peaks:-not measurable here}"
}

# streaming TIMES_FOR_SPEED TIMES_FOR_MEMORY TIMES_FOR_THE_STANDARD_LINES
streaming() {
    all_lines=$lines lines=$here/few_lines.toml
    file_to_file MDF "$work/different.mdf" "$1"
    for feed in auto parts whole; do
        file_to_file "MEP, --feed $feed" "$work/different.mep" "$1" --feed "$feed"
    done
    memory "$2"
    use_standard_lines
    file_to_file "MDF, standard lines" "$work/whole.mdf" "$3"
    lines=$all_lines
}

# The default configuration, which runs the whole reconstruction.
standard() {
    velo_lines=$lines
    use_standard_lines
    if [ "$device" = cuda ]; then rate=500000; else rate=1200; fi
    if present "$sample"; then
        set -- "$sample" --geometry "$geometry"
        start_up "standard lines" "$@"
        throughput "standard lines, 10-event sample, Allen layout" 10 "$@" --layout allen
        throughput "standard lines, 10-event sample, MEP layout" 10 "$@" --layout mep
        # A large batch fills a GPU by itself, and this runs one at a time.
        [ "$device" = cpu ] && batch='' || batch='--batch 6000 --threads 1'
        trigger "$@" --time-stages $batch --repeat "$(calc %.0f "int($rate / 20) + 1")"
        stages
        trigger "$@" --truth "$data/truth"
        tracks=validation.long_tracks
        percent "Long tracks on the sample: efficiency, p > 5 GeV" $tracks.categories.long_p_above_5_gev.efficiency
        percent "Long tracks on the sample: ghosts" $tracks.ghost_rate
        percent "Long tracks on the sample: momentum resolution" $tracks.fit.momentum.width
        percent "Primary vertices on the sample: efficiency" validation.primary_vertices.efficiency
        percent "Primary vertices on the sample: false" validation.primary_vertices.false_rate
    fi
    throughput "standard lines, 4,000 different simulated events" 4000 "$work/whole.mdf"
    sizes "standard lines" $size_factors
    lines=$velo_lines
}

measure_trigger() {
    present "$sample" || skip "the 10-event sample, for want of the outside data; start-up is on 10 simulated events"
    present "$velo_200" || skip "speed, efficiency, ghosts and clones on velo-200, for want of the outside data"

    simulate ten 10 --velo-only
    simulate different 4000 --velo-only
    simulate whole 4000
    for device in $devices; do
        # A first guess at the rate.
        if [ "$device" = cuda ]; then rate=2000000; else rate=5000; fi
        : >"$work/sizes.tsv"
        if present "$sample"; then
            start_up "VELO lines" "$sample" --geometry "$geometry"
            throughput "10-event sample, Allen layout" 10 "$sample" --geometry "$geometry" --layout allen
            throughput "10-event sample, MEP layout" 10 "$sample" --geometry "$geometry" --layout mep
        else
            start_up "VELO lines" "$work/ten.mdf"
        fi
        if present "$velo_200"; then
            throughput velo-200 200 "$velo_200"/*.mdf --geometry "$geometry"
        fi
        throughput "4,000 different simulated events" 4000 "$work/different.mdf"
        sizes "VELO lines" $size_factors
        if present "$velo_200"; then physics; fi
        standard
        chart trigger 'Collisions in an event, over the usual' 'Time of an event [µs]' <"$work/sizes.tsv"
    done
    print_rows
    echo "A rate with a range is the median of 3 runs of \`--repeat\`, each of at least 1 s."
}

measure_files() {
    simulate different 4000 --velo-only
    simulate whole 4000
    "$hadrix" convert "$work/different.mdf" "$work/different.mep" >/dev/null || die "cannot convert to MEP"
    for device in $devices; do
        # The files take a second or more.
        if [ "$device" = cuda ]; then streaming 200 25 80; else streaming 2 1 1; fi
    done
    print_rows
}

# The standard lines on more and more threads.
trigger_threads() {
    simulate whole 1000
    velo_lines=$lines device=cpu rate=1000
    use_standard_lines
    for threads in $(thread_counts); do
        rate=$(calc %g "3 * $rate") && once 1000 "$work/whole.mdf"
        echo "| The standard lines on toy events, events/s | $threads | $(grouped "$rate") |"
    done
    lines=$velo_lines threads=1
}

# Prints the rows so far as a Markdown table, with a column for each of $devices.
print_rows() {
    cpu=$(sed -n 's/^model name[^:]*: *//p' /proc/cpuinfo 2>/dev/null | head -n 1)
    echo
    awk -F '\t' -v devices="$devices" -v cpu="One thread of ${cpu:-$(uname -m)}" -v gpu="$gpu" '
        !seen[$2]++ { label[++rows] = $2 }
        { cell[$1, $2] = $3 }
        END {
            columns = split(devices, device, " ")
            for (r = -1; r <= rows; r++) {
                line = r < 0 ? "| Measurement |" : r == 0 ? "|---|" : "| " label[r] " |"
                for (c = 1; c <= columns; c++) {
                    text = r < 0 ? (device[c] == "cpu" ? cpu : gpu) : cell[device[c], label[r]]
                    line = line (r == 0 ? "---|" : " " text " |")
                }
                print line
            }
        }' "$work/rows"
    rm "$work/rows"
    echo
}
