# Passes on what inforce prints for scripts/action, and keeps its findings for the job's summary.
# A step shows only ten annotations of each kind, so the summary lists them all.
# shellcheck shell=bash disable=SC2154 # `scratch` and `path_prefix` are set in scripts/action.

# GitHub drops a summary of more than 1 MiB.
max_summary_bytes=900000

# Copies its input to the log. A finding is a heading, and on the next line a place.
relay() {
  local line place heading='' is_heading='^(error|warning)\[[a-z-]+\]: '
  while IFS= read -r line || [[ -n $line ]]; do
    if [[ -n $heading && $line == ' --> '* ]]; then
      place=${line# --> }
      # The indentation makes a code block, in which no name or message can be taken for Markdown.
      printf '    %s: %s\n' "$place" "$heading" >>"$scratch/findings"
      if [[ $place != /* ]]; then line=" --> $path_prefix$place"; fi
    fi
    if [[ $line =~ $is_heading ]]; then heading=$line; else heading=''; fi
    printf '%s\n' "$line"
  done
}

# Prints the findings as Markdown. They hold no source text, which may be a secret.
list_findings() {
  if [[ ! -s $scratch/findings ]]; then return; fi
  printf '\n### Findings\n\n'
  head -c "$max_summary_bytes" "$scratch/findings"
  if (($(wc -c <"$scratch/findings") > max_summary_bytes)); then printf '\n\nThe log has the rest.\n'; fi
}
