#!/bin/sh
# Puts this bundle in your desktop's menu. Run it again if you move the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps"
cp "$here/ritornello.svg" "$data/icons/hicolor/scalable/apps/"
# A desktop entry escapes twice, once for its quotes and once as a string.
program=$(printf '%s' "$here/ritornello" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/ritornello.desktop"
    printf 'Exec="%s" %%F\n' "$program"
} >"$data/applications/ritornello.desktop"
echo "Ritornello is in the menu. To take it out, delete $data/applications/ritornello.desktop"
