# Starts the agent on a node that has only a POSIX shell, coreutils and gzip.
# The lines are joined into one and cross the user's login shell in single
# quotes. So statements end in semicolons, and nothing but a comment line holds a
# single quote, a backslash or an exclamation mark. Values come on standard input.
IFS= read -r path && read -r identity && read -r role || exit 1;

# The binary is the same if its owner, size and time are.
if [ -x "$path" ] && [ "$(stat -L -c %u:%s:%Y -- "$path")" = "$identity" ]; then
	exec "$path" "$role";
fi;

echo;
echo "@rdmacheck ship $(uname -m)";
read -r size || exit 1;

# The first folder that is not mounted noexec gets a private copy.
dir=;
remove() { [ -z "$dir" ] || rm -rf -- "$dir"; };
trap remove EXIT;
trap "exit 1" HUP INT TERM PIPE;
for base in "${TMPDIR:-/tmp}" /tmp /var/tmp /dev/shm "$HOME"; do
	dir=$(mktemp -d "$base/rdmacheck-node.XXXXXXXX" 2>/dev/null) || continue;
	touch "$dir/rdmacheck" && chmod 700 "$dir/rdmacheck" && [ -x "$dir/rdmacheck" ] && break;
	remove;
	dir=;
done;
if [ -z "$dir" ]; then
	echo "no folder can hold a program: tried TMPDIR, /tmp, /var/tmp, /dev/shm and HOME" >&2;
	exit 1;
fi;

# Only SIGKILL or a crash of the node leaves a copy behind. Those a day old go now.
find "$base" -maxdepth 1 -name "rdmacheck-node.????????" -user "$(id -u)" -mtime +0 -exec rm -rf -- {} + 2>/dev/null;

head -c "$size" | gzip -d >"$dir/rdmacheck" && "$dir/rdmacheck" "$role";
