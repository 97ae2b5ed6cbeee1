# Measures the fitter.

# Prints Markdown tables for each of $devices. RooFit fits the same events right after the CPU has.
measure_fit() {
    for device in $devices; do
        echo
        "$bin/fit_speed" "$device" "$work" || die "the fits failed on $device"
        [ "$device" = cpu ] || continue
        if python3 -c 'import ROOT, numpy' 2>/dev/null; then
            echo
            python3 "$here/roofit.py" "$work" || die "the fits failed in RooFit"
        else
            skip "RooFit, because python3 cannot import ROOT and numpy"
        fi
    done
}
