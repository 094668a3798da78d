#!/bin/sh
# Runs ./bootstrap on a small project, with a PATH on which the system's tools are mocks that only
# write their command lines to ./calls.
# shellcheck disable=SC2016 # the mocks expand their own arguments
. tests/package/harness.sh

# mock NAME SCRIPT
mock() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# A Debian system, as root, with only the given packages.
debian_with() {
    mkdir bin game
    cp "$checkout/bootstrap" .
    printf 'packages.all := make gcc\nall: ## everything\n' >Makefile
    cat >game/game.mk <<'END'
packages.play := sdl \
    $(packages.jobs)
packages.jobs := ck # not tbb
play: all ## the game
packages.other := tbb
other:
END
    for tool in awk cat dirname env grep paste sed sort tr; do
        ln -s "$(command -v $tool)" bin
    done
    : >calls
    mock id 'echo 0'
    mock dpkg-query "case ' $* ' in *\" \$4 \"*) echo installed ;; *) exit 1 ;; esac"
    mock apt-get 'shift 3; echo "apt-get $*" >>calls'
    mock make 'printf "make" >>calls; printf " [%s]" "$@" >>calls; echo >>calls'
}

bootstrap() {
    env PATH="$PWD/bin" ./bootstrap "$@"
}

calls_were() {
    printf '%s\n' "$@" | diff - calls
}

only_what_the_target_lacks_is_installed_and_it_says_so_first() {
    debian_with make gcc sdl
    env PATH="$PWD/bin" ./bootstrap play 2>>calls
    calls_were 'bootstrap: installing with apt-get: ck' 'apt-get update' \
        'apt-get install -y --no-install-recommends ck' 'make [play]'
}

with_every_package_there_it_only_passes_its_arguments_to_make() {
    debian_with make gcc sdl ck
    bootstrap play -j 2 'CFLAGS=-O1 -g'
    calls_were 'make [play] [-j] [2] [CFLAGS=-O1 -g]'
}

it_installs_make_itself() {
    debian_with gcc
    mv bin/make .
    mock apt-get "[ \$4 = update ] || $(command -v mv) make bin"
    bootstrap all
    calls_were 'make [all]'
}

install_takes_several_targets_and_makes_none() {
    debian_with make gcc ck
    bootstrap --install play other
    calls_were 'apt-get update' 'apt-get install -y --no-install-recommends sdl tbb'
}

a_user_goes_through_sudo_or_is_told_the_command() {
    debian_with make
    mock id 'echo 1000'
    fails_saying 'As root, run: apt-get install gcc' bootstrap all
    mock sudo 'printf "sudo " >>calls; exec "$@"'
    bootstrap all
    calls_were 'sudo apt-get update' 'sudo apt-get install -y --no-install-recommends gcc' \
        'make [all]'
}

without_apt_it_lists_the_packages_and_goes_on() {
    debian_with
    rm bin/apt-get
    bootstrap play 2>said
    grep -F 'Debian packages: ck gcc make sdl' said
    calls_were 'make [play]'
}

a_failed_install_or_an_unknown_target_makes_nothing() {
    debian_with make
    fails_saying "there is no target 'pla.'" bootstrap pla.
    fails_saying 'the first argument must be a target' bootstrap -j2 play
    mock apt-get 'echo "E: no such package"; exit 100'
    fails_saying 'could not install: gcc' bootstrap all
    grep -F 'E: no such package' output
    [ ! -s calls ]
}

the_exit_status_is_that_of_make() {
    debian_with make gcc
    mock make 'exit 7'
    bootstrap all || status=$?
    [ "$status" = 7 ]
}

run_tests \
    only_what_the_target_lacks_is_installed_and_it_says_so_first \
    with_every_package_there_it_only_passes_its_arguments_to_make \
    it_installs_make_itself \
    install_takes_several_targets_and_makes_none \
    a_user_goes_through_sudo_or_is_told_the_command \
    without_apt_it_lists_the_packages_and_goes_on \
    a_failed_install_or_an_unknown_target_makes_nothing \
    the_exit_status_is_that_of_make
