#!/bin/sh
# Runs the viewer, holds the key that runs time backwards, and looks in its screenshots for the
# colours of palette.h. They are left beside the viewer.
# Usage: xvfb-run viewer-check.sh PATH-OF-VIEWER
set -eu
viewer=$1
# shellcheck source=examples/demo/check.sh
. "$(dirname "$0")/check.sh"

# SDL would otherwise look for the desktop's D-Bus, and start OpenGL's slow software driver.
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:
export SDL_VIDEODRIVER=x11 SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0

# view NAME OPTION...
view() {
    name=$1
    shift
    rm -f "$viewer-$name.png"
    timeout 60 "$viewer" --workers 2 --bullets 20000 --no-prewarm \
        --screenshot "$viewer-$name.png" "$@" >"$scratch/$name"
}

# pixels NAME 'LEFT TOP WIDTH HEIGHT' 'RED GREEN BLUE'
pixels() {
    # shellcheck disable=SC2086 # the region is four arguments
    pngtopnm "$viewer-$1.png" | pamcut $2 | ppmhist -noheader |
        awk -v colour="$3" '$1 " " $2 " " $3 == colour { n = $5 } END { print n + 0 }'
}

# shows WHAT REGION COLOUR LEAST-PIXELS
shows() { check "the screenshot shows $1" [ "$(pixels forwards "$2" "$3")" -ge "$4" ]; }

window_titled() { timeout 30 xdotool search --sync --name "^lfpool: $1"; }

# The viewer starts just after a change of level, which the rewind must undo.
view backwards --skip 490 &
xdotool windowfocus --sync "$(window_titled 'level 2')" keydown Left
check "holding the left arrow goes back into the first level" [ -n "$(window_titled 'level 1')" ]
xdotool key Escape
wait $!
xdotool keyup Left

read -r _ tick _ <"$scratch/backwards"
view forwards --skip $((${tick%,} - 1)) --frames 1
check "tick ${tick%,} has the same checksum, reached backwards or forwards" \
    cmp "$scratch/backwards" "$scratch/forwards"

arena='0 0 720 720'
for name in backwards forwards; do
    # shellcheck disable=SC2086 # the region is four arguments
    pngtopnm "$viewer-$name.png" | pamcut $arena >"$scratch/$name.ppm"
done
check "it has the same picture too" cmp "$scratch/backwards.ppm" "$scratch/forwards.ppm"
check "the rewind is announced" [ "$(pixels backwards '736 35 480 19' '255 72 72')" -ge 20 ]

shows pellets "$arena" '56 152 255' 5000
shows spinners "$arena" '255 84 164' 3000
shows missiles "$arena" '255 208 72' 300
shows sparks "$arena" '255 240 216' 50
shows drones "$arena" '96 255 144' 500

pellet_plot='736 84 480 63'
shows "the in-use line" "$pellet_plot" '64 216 200' 50
shows "the cached line" "$pellet_plot" '255 144 64' 50
shows "the total line" "$pellet_plot" '176 168 240' 50
shows "a graph's label" '736 65 80 19' '56 152 255' 5
