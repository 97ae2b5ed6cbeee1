# The gain from MPI ranks of one CPU thread each.

# on_ranks LABEL KEY ARGUMENT...: for each number of ranks, the medians of nine runs, which take turns.
on_ranks() {
    label=$1 key=$2
    shift 2
    rm -f "$work"/ranks-*
    for _ in $(seq 9); do
        for ranks in $(thread_counts); do
            start=$(now)
            mpirun --allow-run-as-root --oversubscribe -n "$ranks" "$hadrix" "$@" --device cpu --threads 1 --json \
                >"$result" 2>"$work/ranks-messages" || [ $? -eq 3 ] || die "$(cat "$work/ranks-messages")"
            calc '%.2f\n' "$(now) - $start" >>"$work/ranks-whole-$ranks"
            calc '%.3f\n' "$(value "$key")" >>"$work/ranks-work-$ranks"
        done
    done
    for ranks in $(thread_counts); do
        set -- "$(sort -g "$work/ranks-work-$ranks" | sed -n 5p)" "$(sort -g "$work/ranks-whole-$ranks" | sed -n 5p)"
        echo "| $label | $ranks | $1 | $2 |"
    done
}

measure_ranks() {
    [ "$has_mpi" = true ] || { skip "the ranks, because the program was built without MPI" && return; }
    printf '\n| Ranks of one thread | Ranks | The work, s | The whole command, s |\n|---|---|---|---|\n'
    generate_ten_million peak "$peak_truth" && generate_ten_million tails "$tails_truth" && simulate whole 1000 || exit 1
    for model in peak tails; do
        on_ranks "Fit of \`$model\` to 10^7 events" timing.minimize fit "$here/$model.toml" "$work/$model.parquet"
    done
    on_ranks "5,000 toys of \`peak\`" timing.run toys "$here/peak.toml" --toys 5000 --events 2000 $peak_truth
    toy=$work/whole.mdf
    on_ranks "The standard lines on four files of 1,000 toy events" timing.run trigger "$toy" "$toy" "$toy" "$toy"
}
