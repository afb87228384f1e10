# peak_memory.sh FILE COMMAND...: adds a line to the file, with the most memory in kB that the command
# had of its own. The libraries' pages are left out, since how many are mapped varies from run to run.
"${@:2}" &
peak=0
while own=$(awk '/^RssAnon/ { print $2 }' /proc/$!/status 2>/dev/null) && [ -n "$own" ]; do
    peak=$((own > peak ? own : peak))
    sleep 0.05
done
echo "$peak" >>"$1"
wait $!
